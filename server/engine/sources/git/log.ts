import { existsSync } from "node:fs";
import { copyFile, writeFile } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { CouldNotRun, LIMITS } from "../../base";
import { complaintIn } from "../../host";
import type { ChangedFile, LoggedCommit, RepositoryLog, Task } from "../../ports";
import { isSha256Commit } from "../../task/workspace";
import { type Git, GitError, switchToSha256, textOf } from "./git";
import { identifyRepository, licenceOf, originIfPartial, withRemote } from "./git-source";
import { gitHistory, type Scratch } from "./history";

const MESSAGES_AT_ONCE = 5000;
const COMMITS_AT_ONCE = 500;
const SUBMODULE_MODE = "160000";

// Only plumbing is used here, since a user's settings change what `git log` and `git diff` print.
const DIFF_TREE = ["diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv"];

function commitIn([, facts = "", subject = "", body = ""]: RegExpMatchArray): LoggedCommit {
  const [commit = "", seconds, ...parents] = facts.trim().split(" ");
  // A commit can claim any date, and Date can't write them all.
  const committedAt = new Date(Math.min(Number(seconds) * 1000 || 0, Date.UTC(9999, 0))).toISOString();
  return { commit, parents, committedAt, subject, body: body.trim() };
}

/** In pages, since git's output has a limit. They all start from one tip, in case the branch moves. */
async function listCommits(git: Git): Promise<LoggedCommit[]> {
  const commits: LoggedCommit[] = [];
  const flags = [`--max-count=${MESSAGES_AT_ONCE}`, "--encoding=UTF-8", "--format=%x00%H %ct %P%x00%s%x00%b%x00"];
  for (let skip = 0; skip === commits.length && skip < LIMITS.minedCommits; skip += MESSAGES_AT_ONCE) {
    const listed = await git(["rev-list", ...flags, `--skip=${skip}`, commits[0]?.commit ?? "HEAD", "--"]);
    commits.push(...Array.from(listed.toString("utf8").matchAll(/\0([^\0]*)\0([^\0]*)\0([^\0]*)\0/g), commitIn));
  }
  return commits;
}

async function filesChangedBy(git: Git, commits: readonly LoggedCommit[]): Promise<ChangedFile[][]> {
  const all: ChangedFile[][] = [];
  for (let start = 0; start < commits.length; start += COMMITS_AT_ONCE) {
    const pairs = commits
      .slice(start, start + COMMITS_AT_ONCE)
      .map(({ commit, parents }) => `${commit} ${parents[0]}\n`);
    const listed = await git([...DIFF_TREE, "--stdin", "--always", "--raw", "-z"], { input: pairs.join("") });
    for (const [, header, entry, path = ""] of listed.toString("utf8").matchAll(/(\w+)\0|:([^\0]+)\0([^\0]+)\0/g)) {
      if (header) all.push([]);
      if (!entry) continue;
      const [oldMode, newMode, before = "", after = "", status] = entry.split(" ");
      const objects = [oldMode, newMode].includes(SUBMODULE_MODE) ? [] : [before, after];
      all.at(-1)?.push({ path, isNew: status === "A", objects: objects.filter((name) => /[^0]/.test(name)) });
    }
  }
  return all;
}

async function patchOf(
  git: Git,
  { commit, parents }: LoggedCommit,
  files: readonly ChangedFile[],
): Promise<string | null> {
  if (files.length === 0) return null;
  try {
    const patch = await git([...DIFF_TREE, "--patch", `${parents[0]}`, commit, "--", ...files.map(({ path }) => path)]);
    return patch.length > 0 && patch.length <= LIMITS.minedPatchBytes ? patch.toString("utf8") : null;
  } catch (error) {
    const isTooLarge = error instanceof CouldNotRun && error.why === "bad_input";
    if (isTooLarge || error instanceof GitError) return null;
    throw error;
  }
}

async function readLog(
  scratch: Scratch,
  git: Git,
  place: string,
  fetchObjects: (names: readonly string[]) => Promise<unknown>,
): Promise<RepositoryLog> {
  return {
    ...(await identifyRepository(git, place)),
    commits: await listCommits(git),
    licence: await licenceOf(gitHistory({ ...scratch, git }, { before: "HEAD", after: "HEAD" })),
    filesChangedBy: (commits) => filesChangedBy(git, commits),
    async patchesOf(changes) {
      const objects = new Set(changes.flatMap(({ files }) => files.flatMap((file) => file.objects)));
      if (objects.size > 0) await fetchObjects([...objects]);
      const patches: (string | null)[] = [];
      for (const { commit, files } of changes) patches.push(await patchOf(git, commit, files));
      return patches;
    },
  };
}

/** Reads the scratch repository, whose `origin` has the files that it lacks. */
function logWithOrigin(scratch: Scratch, git: Git, place: string): Promise<RepositoryLog> {
  // Left to itself, git would ask the server once for each patch.
  async function fetchObjects(names: readonly string[]): Promise<void> {
    const flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--filter=blob:none", "--stdin"];
    await git(["-c", "fetch.negotiationAlgorithm=noop", "fetch", ...flags, "origin"], { input: names.join("\n") });
  }
  return readLog(scratch, git, place, fetchObjects);
}

/** Gives the scratch repository a folder's history, without copying it. */
async function borrowHistory({ git, repository }: Scratch, inFolder: Git, origin: string): Promise<void> {
  const pathOf = (name: string): Promise<string> =>
    textOf(inFolder(["rev-parse", "--path-format=absolute", "--git-path", name]));
  const head = await textOf(inFolder(["rev-parse", "HEAD"]));
  if (isSha256Commit(head)) await switchToSha256(git);
  await writeFile(join(repository, "objects", "info", "alternates"), `${await pathOf("objects")}\n`);
  const shallow = await pathOf("shallow");
  if (existsSync(shallow)) await copyFile(shallow, join(repository, "shallow"));
  await git(["config", "--", "remote.origin.url", origin]);
  await git(["config", "remote.origin.promisor", "true"]);
  await git(["update-ref", "HEAD", head]);
}

/** Gives the folder's log, or for a partial clone the address that the scratch repository now fetches its files from. */
async function openFolder(scratch: Scratch, userGit: Git, folder: string): Promise<RepositoryLog | string> {
  if (!existsSync(folder)) throw new CouldNotRun("bad_input", `There is no folder ${folder}.`);
  const git: Git = (args, options) => userGit(["-C", folder, ...args], { ...options, cwd: undefined });
  try {
    if ((await textOf(git(["rev-parse", "--show-prefix"]))) === "") {
      const origin = await originIfPartial(userGit, folder);
      if (!origin) return await readLog(scratch, git, folder, async () => {});
      await borrowHistory(scratch, git, origin);
      return origin;
    }
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const isEmpty = /(bad revision|ambiguous argument) 'HEAD'/.test(error.output);
    const why = isEmpty ? "it has no commits" : complaintIn(error.output);
    throw new CouldNotRun("bad_input", `The history of ${folder} can't be read: ${why}`);
  }
  throw new CouldNotRun("bad_input", `${folder} is inside a repository. Give the repository's own folder.`);
}

export async function withLog<Result>(
  scratch: Scratch,
  userGit: Git,
  place: string,
  task: Task,
  use: (log: RepositoryLog) => Promise<Result>,
): Promise<Result> {
  if (isAbsolute(place)) {
    const opened = await openFolder(scratch, userGit, place);
    if (typeof opened !== "string") return use(opened);
    return withRemote(userGit, opened, task, async ({ git }) => use(await logWithOrigin(scratch, git, place)));
  }
  return withRemote(userGit, place, task, async ({ git, fetch }) => {
    await git(["config", "--", "remote.origin.url", place]);
    await git(["symbolic-ref", "HEAD", "refs/heads/mined"]);
    await fetch("--filter=blob:none", "--update-shallow", "origin", "+HEAD:refs/heads/mined");
    return use(await logWithOrigin(scratch, git, place));
  });
}
