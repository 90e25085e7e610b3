import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Variables } from "../config";
import type { Sources } from "../ports/source";
import { gitIn, WITHOUT_USER_SETTINGS } from "./git/git";
import { fetchGitFix } from "./git/git-source";
import { fetchNpmFix } from "./registries/npm-source";
import { fetchPypiFix } from "./registries/pypi-source";
import { withTemporaryFolder } from "./temporary-folder";

export function createSources(env: Variables): Sources {
  return {
    withFix: (request, task, use) =>
      withTemporaryFolder(async (folder) => {
        const repository = join(folder, "repository");
        await mkdir(join(repository, "info"), { recursive: true });
        const scratch = {
          folder,
          repository,
          git: gitIn(repository, { ...env, ...WITHOUT_USER_SETTINGS }, task.signal),
        };
        await scratch.git(["init", "--quiet", "--bare", "--template="]);
        if (request.kind === "npm") return use(await fetchNpmFix(request, scratch, env, task));
        if (request.kind === "pypi") return use(await fetchPypiFix(request, scratch, env, task));
        return use(await fetchGitFix(request, scratch, gitIn(repository, env, task.signal), task));
      }),
  };
}
