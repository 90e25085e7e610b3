import { changesInlineTests } from "../../languages/rust/inline-tests";
import { filesOf, pathsInPatch } from "../../patch/parse";
import type { EnginePorts } from "../../ports/engine-ports";
import type { TestTarget } from "../../run-tests";
import { readWorkspaceFiles } from "../../scripts/workspace-files";
import { mayHoldTests, suiteFiles } from "./related-tests";

/** The files that may make up a version's suite, the nearest to the change first, and all of the project's paths. */
export async function surveySuite(
  { content, workspace_blob }: TestTarget,
  { blobs }: EnginePorts,
): Promise<{ files: string[]; paths: string[] }> {
  const paths: string[] = [];
  // A published package has no suite.
  if (content.source.kind !== "git") return { files: [], paths };
  const texts = await readWorkspaceFiles(await blobs.open(workspace_blob), (path) => {
    paths.push(path);
    return mayHoldTests(path, content.recipe.toolchain.language);
  });
  const project = { paths, read: async (path: string) => texts.get(path) };
  const gold = blobs.readText(content.gold_patch_blob);
  // A right patch need not fit those tests, either as they were or as the gold patch has them.
  const outdated = filesOf(gold).filter((file) => changesInlineTests(file, texts.get(file.oldPath) ?? ""));
  const files = await suiteFiles(project, content, pathsInPatch(gold));
  return { files: files.filter((file) => !outdated.some(({ oldPath }) => oldPath === file)), paths };
}

export const listSuiteFiles = async (target: TestTarget, ports: EnginePorts): Promise<string[]> =>
  (await surveySuite(target, ports)).files;
