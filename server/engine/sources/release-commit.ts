import { RELEASE_COMMIT_IDENTITY } from "../task/workspace-commit";
import { textOf } from "./git/git";
import type { Scratch } from "./git/history";

/** Makes a commit of an unpacked release. */
export async function commitFolder({ repository, git }: Scratch, files: string, message: string): Promise<string> {
  const env = { GIT_WORK_TREE: files, GIT_DIR: repository, GIT_INDEX_FILE: `${files}.index` };
  await git(["add", "--all", "--force"], { env, cwd: files });
  const tree = await textOf(git(["write-tree"], { env }));
  return textOf(git(["commit-tree", "-m", message, tree], { env: RELEASE_COMMIT_IDENTITY }));
}
