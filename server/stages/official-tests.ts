import { filesOf } from "../domain/patch/parse";
import type { VersionContent } from "../domain/version";
import { runnerNamed } from "../engine/runners";
import type { Plantable } from "../engine/runners/planted";
import { patchedText } from "../formats/patched-text";
import { readWorkspaceFiles } from "../formats/workspace-files";
import type { Ports } from "../ports";

interface Target {
  content: VersionContent;
  workspace_blob: string;
}

// The runs of one job share a version, and its archive may be large.
const read = new WeakMap<VersionContent, Map<string, string>>();

/** The text of each of a version's own test files, with the test patch applied. */
export async function officialTests(
  { content, workspace_blob }: Target,
  { blobs }: Ports,
): Promise<Map<string, string>> {
  const known = read.get(content);
  if (known) return known;
  const diffs = filesOf(blobs.readText(content.test_patch_blob));
  const files = content.test_files.map((path) => ({ path, own: diffs.filter((diff) => diff.path === path) }));
  const wanted = new Set(
    files.flatMap(({ path, own: [first] }) => (first?.status === "added" ? [] : (first?.oldPath ?? path))),
  );
  const buggy =
    wanted.size > 0 ? await readWorkspaceFiles(await blobs.open(workspace_blob), (path) => wanted.has(path)) : null;
  const texts = new Map(files.map(({ path, own }) => [path, patchedText(buggy?.get(own[0]?.oldPath ?? path), own)]));
  read.set(content, texts);
  return texts;
}

/** What planting in these of the test files starts from. */
export async function plantable(
  target: Target,
  files: readonly string[],
  unfitHelpers: readonly string[],
  ports: Ports,
): Promise<Plantable> {
  const { recipe, statement, gold_patch_blob } = target.content;
  const all = files.length > 0 ? await officialTests(target, ports) : [];
  const tests = new Map([...all].filter(([path]) => files.includes(path)));
  // A guard that is run from an export plants nothing, and has no gold patch.
  const goldPatch = files.length > 0 ? ports.blobs.readText(gold_patch_blob) : "";
  return { runner: runnerNamed(recipe.runner), statement, goldPatch, tests, unfitHelpers };
}
