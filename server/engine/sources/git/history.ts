import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { create as createTar } from "tar";
import type { FixHistory, Side } from "../../ports/source";
import { formatFlagsFor, RELEASE_COMMIT_IDENTITY, WORKSPACE_EXCLUDES } from "../../task/workspace";
import { type Git, GitError, textOf } from "./git";

export interface Scratch {
  /** Holds the bare repository, and any other files that are needed for a while. */
  folder: string;
  repository: string;
  git: Git;
}

const namesIn = (output: Buffer): string[] => output.toString("utf8").split("\0").filter(Boolean);

/** By object id. Planning reads hundreds of files, and nearly all are the same on both sides and in the next fix. */
const texts = new LRUCache<string, string>({ maxSize: 16_000_000, sizeCalculation: (text) => text.length + 100 });

const HITS_PER_FILE = 3;

/** `git grep` fails in silence where nothing matches. Any other failure is no answer. */
function nothingFound(error: unknown): Buffer {
  if (error instanceof GitError && error.output === "") return Buffer.of();
  throw error;
}

/** Two commits of a bare repository as a fix's history. Both kinds of source end up here. */
export function gitHistory({ folder, repository, git }: Scratch, commits: Record<Side, string>): FixHistory {
  const listed: Partial<Record<Side, Promise<Map<string, string>>>> = {};
  /** The id of each file's object, by path. */
  function objectsOf(side: Side): Promise<Map<string, string>> {
    listed[side] ??= git(["ls-tree", "-r", "-z", commits[side]]).then((output) => {
      const entries = output.toString("utf8").matchAll(/ (\w+)\t([^\0]+)\0/g);
      return new Map(Array.from(entries, ([, object = "", path = ""]) => [path, object]));
    });
    return listed[side];
  }

  async function diffTo(tree: string, paths: readonly string[]): Promise<string> {
    const diff = (...only: string[]): Promise<Buffer> =>
      git(["diff", "--binary", "--no-renames", "--no-ext-diff", "--no-textconv", commits.before, tree, "--", ...only]);
    if (paths.length === 0) return "";
    const whole = await diff(...paths);
    if (isUtf8(whole)) return whole.toString("utf8");

    // A patch travels as JSON text, so files in other encodings go in as binary changes.
    const attributes = join(repository, "info", "attributes");
    const parts: Buffer[] = [];
    for (const path of paths) {
      const part = await diff(path);
      if (!isUtf8(part)) await writeFile(attributes, "* -diff\n");
      parts.push(isUtf8(part) ? part : await diff(path));
      await rm(attributes, { force: true });
    }
    return Buffer.concat(parts).toString("utf8");
  }

  return {
    baseCommit: commits.before,
    changedPaths: async () =>
      namesIn(await git(["diff", "--name-only", "--no-renames", "-z", commits.before, commits.after])),
    listFiles: async (side) => [...(await objectsOf(side)).keys()],
    diff: (paths) => diffTo(commits.after, paths),

    async read(side, path) {
      const object = (await listed[side])?.get(path);
      const known = object && texts.get(object);
      if (known) return known;
      try {
        const text = (await git(["cat-file", "blob", `${commits[side]}:${path}`])).toString("utf8");
        if (object) texts.set(object, text);
        return text;
      } catch (error) {
        if (error instanceof GitError) return undefined;
        throw error;
      }
    },

    async search(text, most) {
      const grep = (flag: string, ...paths: string[]): Promise<Buffer> =>
        git(["grep", "-I", "-z", "-F", flag, "-e", text, commits.before, "--", ...paths]);
      const hits: string[] = [];
      // Git before 2.38 can't limit the lines of each file, so it is asked about one file at a time.
      for (const name of namesIn(await grep("-l").catch(nothingFound))) {
        if (hits.length >= most) break;
        const path = name.slice(commits.before.length + 1);
        const lines = (await grep("-hn", path)).toString("utf8").split("\n", HITS_PER_FILE).filter(Boolean);
        hits.push(...lines.map((line) => `${path}:${line.replace("\0", ":")}`));
      }
      return hits.slice(0, most);
    },

    async patchFor(files) {
      const env = { GIT_INDEX_FILE: join(folder, "index") };
      await git(["read-tree", commits.before], { env });
      for (const [path, content] of Object.entries(files)) {
        const blob = await textOf(git(["hash-object", "-w", "--stdin", "--no-filters"], { input: content }));
        const mode = (await textOf(git(["ls-tree", commits.before, "--", path]))).startsWith("100755")
          ? "100755"
          : "100644";
        await git(["update-index", "--add", "--cacheinfo", mode, blob, path], { env });
      }
      return diffTo(await textOf(git(["write-tree"], { env })), Object.keys(files));
    },

    async archiveWorkspace() {
      const file = join(folder, "workspace.tar.gz");
      if (existsSync(file)) return file;
      const cwd = join(folder, "workspace");
      await mkdir(cwd);
      await git(["update-ref", "refs/heads/buggy", commits.before]);
      // A fetch copies only what the one commit reaches, so the fix can't be read here even by its hash.
      await git(["init", "--quiet", "--template=", "--initial-branch=main", ...formatFlagsFor(commits.before)], {
        cwd,
      });
      await git(["fetch", "--quiet", "--depth=1", "--no-tags", `file://${repository}`, "buggy"], { cwd });
      await git(["-c", "core.logAllRefUpdates=false", "reset", "--quiet", "--hard", commits.before], { cwd });
      await rm(join(cwd, ".git", "FETCH_HEAD"), { force: true });
      await mkdir(join(cwd, ".git", "info"), { recursive: true });
      await writeFile(join(cwd, ".git", "info", "exclude"), `${WORKSPACE_EXCLUDES.join("\n")}\n`);

      await createTar({ file, cwd, gzip: true, portable: true }, ["."]);
      return file;
    },
  };
}

/** Makes a commit of an unpacked release. */
export async function commitFolder({ repository, git }: Scratch, files: string, message: string): Promise<string> {
  const env = { GIT_WORK_TREE: files, GIT_DIR: repository, GIT_INDEX_FILE: `${files}.index` };
  await git(["add", "--all", "--force"], { env, cwd: files });
  const tree = await textOf(git(["write-tree"], { env }));
  return textOf(git(["commit-tree", "-m", message, tree], { env: RELEASE_COMMIT_IDENTITY }));
}
