import type { Stats } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadableStream } from "node:stream/web";
import { createGunzip } from "node:zlib";
import { extract, type ReadEntry } from "tar";
import { CouldNotRun, LIMITS, messageOf, Refusal } from "../../base";
import { fitPatch, type ProjectFiles, pathsToFit } from "../../patch/fit";
import type { FixHistory, Variables, Workspace } from "../../ports";
import { isSha256Commit } from "../../task/workspace";
import { type Git, GitError, switchToSha256, textOf } from "./git";
import { gitHistory, type Scratch } from "./history";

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

// Not objects/info, whose alternates could point at another repository on this machine.
const OBJECTS = /^(\.\/)?\.git\/(objects\/(pack|[0-9a-f]{2})\/\w[\w.-]*|shallow)$/;
const CHUNK_BYTES = 256 * 1024;

/** Unpacks only the archive's git objects. tar's own gunzip would run on the thread that serves requests. */
export async function unpackObjects(archive: Blob, folder: string): Promise<void> {
  let size = 0;
  const filter = (path: string, entry: Stats | ReadEntry): boolean => {
    const isObject = OBJECTS.test(path) && (entry as ReadEntry).type === "File";
    if (isObject) size += entry.size;
    return isObject && size <= LIMITS.importUnpackedBytes;
  };
  const unpack = extract({ cwd: folder, strict: true, preserveOwner: false, filter });
  const written = new Promise((resolve) => unpack.once("close", resolve));
  await pipeline(
    Readable.fromWeb(archive.stream() as ReadableStream),
    createGunzip({ chunkSize: CHUNK_BYTES }),
    unpack as unknown as NodeJS.WritableStream,
  );
  await written;
}

/** `scratch.repository` must be the empty bare repository `.git` in `scratch.folder`. */
async function unpackRepository({ folder, git }: Scratch, archive: Blob, commit: string): Promise<void> {
  if (isSha256Commit(commit)) await switchToSha256(git);
  await unpackObjects(archive, folder);
}

export async function gitWorkspace(scratch: Scratch, archive: Blob, baseCommit: string): Promise<Workspace> {
  const { folder, git } = scratch;
  await unpackRepository(scratch, archive, baseCommit);
  const between = (before: string, after: string): FixHistory => gitHistory(scratch, { before, after });
  const env = { GIT_INDEX_FILE: join(folder, "index") };

  async function changing(state: string, change: () => Promise<unknown>): Promise<string> {
    await git(["read-tree", state], { env });
    await change();
    return textOf(git(["write-tree"], { env }));
  }

  async function put(state: string, path: string, content: string | null): Promise<void> {
    const blob = await textOf(git(["hash-object", "-w", "--stdin", "--no-filters"], { input: content ?? "" }));
    const mode = /^(100755|120000)/.exec(await textOf(git(["ls-tree", state, "--", path])))?.[0] ?? "100644";
    try {
      if (content === null) await git(["update-index", "-z", "--index-info"], { env, input: `0 ${blob}\t${path}\0` });
      else await git(["update-index", "--add", "--cacheinfo", mode, blob, path], { env });
    } catch (error) {
      throw error instanceof GitError ? new Refusal("bad_input", `${path} can't be a file of this project.`) : error;
    }
  }

  return {
    buggy: await textOf(git(["rev-parse", `${baseCommit}^{tree}`])),
    read: (state, path) => between(state, state).read("after", path),
    write: (state, files) =>
      changing(state, async () => {
        for (const [path, content] of files) await put(state, path, content);
      }),
    async apply(state, patch) {
      if (patch === "") return { state };
      try {
        return { state: await changing(state, () => applyToIndex(git, state, patch, env)) };
      } catch (error) {
        if (error instanceof GitError) return { complaint: error.output };
        throw error;
      }
    },
    changedPaths: (from, to) => between(from, to).changedPaths(),
    diff: async (from, to) => between(from, to).diff(await between(from, to).changedPaths()),
  };
}

/**
 * Makes a workspace's archive afresh from one that a stranger made, and gives its path. Only git objects are taken,
 * and git checks them against the commit's hash as it copies them, so no hook, setting or stray file comes along.
 */
export async function repackWorkspace(scratch: Scratch, archive: Blob, commit: string): Promise<string> {
  try {
    await unpackRepository(scratch, archive, commit);
    return await gitHistory(scratch, { before: commit, after: commit }).archiveWorkspace();
  } catch (error) {
    throw new CouldNotRun("bad_input", `The code that its row carries is damaged: ${messageOf(error)}`);
  }
}
