import { LRUCache } from "lru-cache";
import { otherHomeOf, withOfficialTests } from "../languages/rust/inline-tests";
import { filesOf, pathsInPatch } from "../patch/parse";
import { patchedText } from "../patch/patched-text";
import type { EnginePorts, TestTarget } from "../ports";
import { runnerNamed } from "../runners/list";
import type { Plantable } from "../runners/planted";
import { readWorkspaceFiles } from "../scripts/workspace-files";
import type { VersionContent } from "../task/version";

// The runs of one job share a version, and its archive and its gold patch may be large.
const read = new WeakMap<VersionContent, Map<string, string>>();
const golds = new LRUCache<string, Plantable["gold"]>({ max: 8 });

export function goldOf({ gold_patch_blob }: VersionContent, { blobs }: EnginePorts): Plantable["gold"] {
  const known = golds.get(gold_patch_blob);
  if (known) return known;
  const patch = blobs.readText(gold_patch_blob);
  const gold = { patch, paths: pathsInPatch(patch) };
  golds.set(gold_patch_blob, gold);
  return gold;
}

async function textsAfter(
  patch: string,
  paths: readonly string[],
  workspaceBlob: string,
  { blobs }: EnginePorts,
): Promise<Map<string, string>> {
  const diffs = filesOf(patch);
  const files = paths.map((path) => ({ path, own: diffs.filter((diff) => diff.path === path) }));
  const wanted = new Set(
    files.flatMap(({ path, own: [first] }) => (first?.status === "added" ? [] : (first?.oldPath ?? path))),
  );
  const buggy =
    wanted.size > 0 ? await readWorkspaceFiles(await blobs.open(workspaceBlob), (path) => wanted.has(path)) : null;
  return new Map(files.map(({ path, own }) => [path, patchedText(buggy?.get(own[0]?.oldPath ?? path), own)]));
}

/** The text of each of a version's own test files, with the test patch applied. */
export async function officialTests(
  { content, workspace_blob }: TestTarget,
  ports: EnginePorts,
): Promise<Map<string, string>> {
  const texts =
    read.get(content) ??
    (await textsAfter(ports.blobs.readText(content.test_patch_blob), content.test_files, workspace_blob, ports));
  read.set(content, texts);
  return texts;
}

/**
 * Rust's unit tests lie in source files. These are the files as the patch has them, but with the official tests.
 * `home` is where a file lies after the patch.
 */
export async function sourcesWithTests(
  target: TestTarget,
  patch: string,
  ports: EnginePorts,
): Promise<{ path: string; home: string; text: string; isChanged: boolean }[]> {
  const { test_files, test_patch_paths } = target.content;
  const open = test_files.filter((path) => path.endsWith(".rs") && !test_patch_paths.includes(path));
  const paths = open.length > 0 ? pathsInPatch(patch) : [];
  const touched = paths.filter((path) => open.includes(path));
  if (touched.length === 0) return [];
  const official = await officialTests(target, ports);
  const homeOf = (path: string): string => (paths.includes(otherHomeOf(path)) ? otherHomeOf(path) : path);
  const texts = await textsAfter(patch, touched.map(homeOf), target.workspace_blob, ports);
  return touched.map((path) => {
    const patched = texts.get(homeOf(path)) ?? "";
    const text = withOfficialTests(patched, official.get(path) ?? "");
    return { path, home: homeOf(path), text, isChanged: text !== patched };
  });
}

/** What planting in these of the test files starts from. `sources` stand in for the official texts. */
export async function plantable(
  target: TestTarget,
  files: readonly string[],
  unfitHelpers: readonly string[],
  ports: EnginePorts,
  sources: ReadonlyMap<string, string> = new Map(),
): Promise<Plantable> {
  const { recipe, statement } = target.content;
  const all = files.length > 0 ? await officialTests(target, ports) : [];
  const tests = new Map([...all, ...sources].filter(([path]) => files.includes(path)));
  // A guard that is run from an export plants nothing, and has no gold patch.
  const gold = files.length > 0 ? goldOf(target.content, ports) : { patch: "", paths: [] };
  return { runner: runnerNamed(recipe.runner), statement, gold, tests, unfitHelpers };
}
