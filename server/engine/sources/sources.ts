import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { withTemporaryFolder } from "../host/temporary-folder";
import type { Variables } from "../ports/settings";
import type { Sources } from "../ports/source";
import type { Workspace } from "../ports/workspace";
import { fetchingGit, isolatedGit } from "./git/git";
import { fetchGitFix } from "./git/git-source";
import type { Scratch } from "./git/history";
import { gitWorkspace, repackWorkspace } from "./git/workspace";
import { fetchNpmFix } from "./npm-source";
import { fetchPypiFix } from "./pypi-source";

export async function scratchIn(folder: string, name: string, env: Variables, signal: AbortSignal): Promise<Scratch> {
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
        return use(await fetchGitFix(request, scratch, fetchingGit(scratch.repository, env, task.signal), task));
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
