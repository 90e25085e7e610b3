import { LIMITS } from "../../base/limits";
import { fitPatch, type ProjectFiles, pathsToFit } from "../../patch/fit";
import type { Variables } from "../../ports/settings";
import type { Git } from "./git";

async function readFiles(git: Git, tree: string, paths: ReadonlySet<string>): Promise<ProjectFiles> {
  const files = new Map<string, string | null>();
  if (paths.size === 0) return files;
  const wanted: { path: string; object: string; size: number }[] = [];
  let room: number = LIMITS.fittedBytes;
  for (const entry of (await git(["ls-tree", "-r", "-t", "--long", "-z", tree])).toString("utf8").split("\0")) {
    const [, type, object = "", size, name = ""] = /^\d+ (\w+) (\w+) +(\S+)\t(.*)/s.exec(entry) ?? [];
    const path = type === "tree" ? `${name}/` : name;
    if (!paths.has(path)) continue;
    files.set(path, null);
    if (type !== "blob" || Number(size) > room) continue;
    room -= Number(size);
    wanted.push({ path, object, size: Number(size) });
  }
  const texts = await git(["cat-file", "--batch=%(objectsize)"], {
    input: wanted.map(({ object }) => `${object}\n`).join(""),
  });
  let at = 0;
  for (const { path, size } of wanted) {
    at = texts.indexOf("\n", at) + 1;
    files.set(path, texts.toString("utf8", at, at + size));
    at += size + 1;
  }
  return files;
}

/** Applies a patch that someone gave to an index that holds this tree, with the repairs that grading makes. */
export async function applyToIndex(git: Git, tree: string, given: string, env: Variables): Promise<void> {
  const { patch } = fitPatch(given, await readFiles(git, tree, pathsToFit(given)));
  await git(["apply", "--cached", "--whitespace=nowarn"], { env, input: patch });
}
