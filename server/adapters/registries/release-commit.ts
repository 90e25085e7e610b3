import { textOf } from "../git/git";
import type { Scratch } from "../git/history";

// A fixed author and date make the workspace's commit the same on every machine.
const COMMIT_IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Bugsmith"],
    [`GIT_${role}_EMAIL`, "bugsmith@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);

/** Makes a commit of an unpacked release. */
export async function commitFolder({ repository, git }: Scratch, files: string, message: string): Promise<string> {
  const env = { GIT_WORK_TREE: files, GIT_DIR: repository, GIT_INDEX_FILE: `${files}.index` };
  await git(["add", "--all", "--force"], { env, cwd: files });
  const tree = await textOf(git(["write-tree"], { env }));
  return textOf(git(["commit-tree", "-m", message, tree], { env: COMMIT_IDENTITY }));
}
