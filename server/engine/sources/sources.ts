import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { CouldNotRun, Refusal } from "../base/errors";
import { withTemporaryFolder } from "../host/temporary-folder";
import type { Commits, ReleasedFiles, Sources, Variables, Workspace } from "../ports";
import { fetchingGit, GitError, isolatedGit, textOf } from "./git/git";
import { fetchCommit, fetchGitFix, identifyRepository } from "./git/git-source";
import { gitHistory, type Scratch } from "./git/history";
import { withLog } from "./git/log";
import { commitWithSubmodules, fixWithSubmodules } from "./git/submodules";
import { gitWorkspace, repackWorkspace, unpackObjects } from "./git/workspace";
import { fetchNpmFix } from "./npm-source";
import { fetchPypiFix } from "./pypi-source";

async function scratchIn(folder: string, name: string, env: Variables, signal: AbortSignal): Promise<Scratch> {
  const repository = join(folder, name);
  await mkdir(join(repository, "info"), { recursive: true });
  const git = isolatedGit(repository, env, signal);
  await git(["init", "--quiet", "--bare", "--template="]);
  return { folder, repository, git };
}

export function createSources(env: Variables): Sources {
  return {
    withFix: (request, task, use) =>
      withTemporaryFolder(async (folder) => {
        const scratch = await scratchIn(folder, "repository", env, task.signal);
        if (request.kind === "npm") return use(await fetchNpmFix(request, scratch, env, task));
        if (request.kind === "pypi") return use(await fetchPypiFix(request, scratch, env, task));
        const userGit = fetchingGit(scratch.repository, env, task.signal);
        const fix = await fetchGitFix(request, scratch, userGit, task);
        return use(await fixWithSubmodules({ scratch, userGit, place: request.repo, task }, fix));
      }),

    repackWorkspace: (archive, baseCommit, task, use) =>
      withTemporaryFolder(async (folder) =>
        use(await repackWorkspace(await scratchIn(folder, ".git", env, task.signal), archive, baseCommit)),
      ),

    withWorkspace: (archive, baseCommit, use) =>
      withTemporaryFolder((folder) => {
        let workspace: Promise<Workspace> | undefined;
        const unpack = async (): Promise<Workspace> =>
          gitWorkspace(await scratchIn(folder, ".git", env, new AbortController().signal), archive, baseCommit);
        return use(() => {
          workspace ??= unpack();
          return workspace;
        });
      }),
  };
}

const indexOf = ({ folder }: Scratch): Variables => ({ GIT_INDEX_FILE: join(folder, "released.index") });

/** The files' index entries once their patch is applied to this commit, or to nothing. Null if it doesn't fit. */
async function entriesOn(scratch: Scratch, base: string | null, files: ReleasedFiles): Promise<string[] | null> {
  const { git } = scratch;
  const env = indexOf(scratch);
  try {
    await git(["read-tree", ...(base ? ["--end-of-options", base] : ["--empty"])], { env });
    if (files.patch) await git(["apply", "--cached", "--whitespace=nowarn"], { env, input: files.patch });
    const listed = await git(["ls-files", "--stage", "-z", "--", ...files.paths], { env });
    const entries = listed.toString("utf8").split("\0").filter(Boolean);
    return files.needed.every((path) => entries.some((entry) => entry.endsWith(`\t${path}`))) ? entries : null;
  } catch (error) {
    if (error instanceof GitError) return null;
    throw error;
  }
}

/** As git objects, so that a fixture keeps its bytes and its mode. */
async function treeWith(scratch: Scratch, commit: string, entries: readonly string[], folder: string): Promise<string> {
  const { git } = scratch;
  const env = indexOf(scratch);
  const moved = entries.map((entry) =>
    entry.replace(/\t(.*)/s, (_tab, path: string) => `\t${posix.join(folder, path)}\0`),
  );
  await git(["read-tree", commit], { env });
  await git(["update-index", "--replace", "-z", "--index-info"], { env, input: moved.join("") });
  return textOf(git(["write-tree"], { env }));
}

export function createCommits(env: Variables): Commits {
  return {
    async identify(place) {
      // Anything with a colon may be an address.
      if (!place.includes(":") && !existsSync(place)) {
        throw new Refusal("not_found", `There is no folder ${place}. Give a repository's folder or its git URL.`);
      }
      return (await identifyRepository(fetchingGit(tmpdir(), env, new AbortController().signal), place)).repo;
    },

    withLog: (place, task, use) =>
      withTemporaryFolder(async (folder) => {
        const scratch = await scratchIn(folder, "repository", env, task.signal);
        return withLog(scratch, fetchingGit(scratch.repository, env, task.signal), place, task, use);
      }),

    withCommit: (place, ref, task, use, submodules) =>
      withTemporaryFolder(async (folder) => {
        const scratch = await scratchIn(folder, ".git", env, task.signal);
        const userGit = fetchingGit(scratch.repository, env, task.signal);
        const hash = await fetchCommit(userGit, place, ref, task);
        const { url } = await identifyRepository(userGit, place);
        const commit = await commitWithSubmodules({ scratch, userGit, place, url, task }, hash, submodules);
        const history = gitHistory(scratch, { before: commit, after: commit });
        const seconds = await textOf(scratch.git(["log", "-1", "--format=%ct", hash]));
        // Made now, before other commits' objects arrive.
        await history.archiveWorkspace();

        async function onBuggyCommit(files: ReleasedFiles): Promise<string[] | null> {
          try {
            if (files.archive) await unpackObjects(files.archive, folder);
            else await fetchCommit(userGit, place, files.baseCommit, task);
          } catch (error) {
            // A shallow clone doesn't have it.
            if (error instanceof CouldNotRun && error.why === "bad_input") return null;
            throw error;
          }
          return entriesOn(scratch, files.baseCommit, files);
        }

        return use({
          hash,
          committedAt: new Date(Number(seconds) * 1000).toISOString(),
          history,
          async withFiles(files) {
            const entries =
              (await entriesOn(scratch, null, files)) ??
              (await onBuggyCommit(files)) ??
              (await entriesOn(scratch, commit, files));
            if (!entries) return null;
            return gitHistory(scratch, {
              before: commit,
              after: await treeWith(scratch, commit, entries, files.folder),
            });
          },
        });
      }),
  };
}
