import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { GitRequest } from "../../domain/bug-request";
import { CouldNotRun } from "../../domain/errors";
import { pullFromSubject, repoFromUrl, safeRepo } from "../../domain/instance-id";
import { identifyLicence } from "../../domain/licence";
import type { FetchedFix, FixHistory } from "../../ports/source";
import type { Task } from "../../ports/task";
import { complaintIn, isNetworkTrouble } from "../tool-errors";
import { type Git, GitError, textOf } from "./git";
import { gitHistory, type Scratch } from "./history";

async function orNull(output: Promise<Buffer>): Promise<string | null> {
  try {
    return await textOf(output);
  } catch (error) {
    if (error instanceof GitError && !isNetworkTrouble(error.output)) return null;
    throw error;
  }
}

const findCommit = (git: Git, name: string, cwd?: string): Promise<string | null> =>
  orNull(git(["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`], { cwd }));

/** Brings the fix and its parent into the scratch repository, and gives the fix's full hash. */
async function fetchFix(userGit: Git, { repo, fix }: GitRequest): Promise<string | null> {
  const fetch = (...args: string[]): Promise<Buffer> => userGit(["fetch", "--quiet", "--no-tags", ...args]);
  const wanted = (existsSync(repo) && (await findCommit(userGit, fix, repo))) || fix;
  if ((await orNull(fetch("--depth=2", "--", repo, wanted))) !== null) return findCommit(userGit, "FETCH_HEAD");

  // A server can't be asked for a shortened hash.
  await fetch("--update-shallow", "--", repo, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*");
  return findCommit(userGit, fix);
}

async function licenceOf(history: FixHistory): Promise<string | null> {
  const file = (await history.listFiles("before")).find((path) => /^(licen[cs]e|copying)(\.\w+)?$/i.test(path));
  return file ? identifyLicence((await history.read("before", file)) ?? "") : null;
}

/** `userGit` has the user's own settings, whose credentials and proxies a fetch needs. */
export async function fetchGitFix(
  request: GitRequest,
  scratch: Scratch,
  userGit: Git,
  task: Task,
): Promise<FetchedFix> {
  task.log(`Fetching ${request.fix} from ${request.repo}\n`);
  const fixCommit = await fetchFix(userGit, request).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    const cause = isNetworkTrouble(error.output) ? "network" : "bad_input";
    throw new CouldNotRun(cause, `The repository ${request.repo} can't be fetched: ${complaintIn(error.output)}`);
  });
  if (!fixCommit) throw new CouldNotRun("bad_input", `${request.repo} has no commit "${request.fix}".`);

  const baseCommit = await findCommit(scratch.git, `${fixCommit}^1`);
  if (!baseCommit) {
    throw new CouldNotRun(
      "bad_input",
      `The commit before ${request.fix} is not in ${request.repo}: it is the first commit, or the clone is shallow.`,
    );
  }

  const described = await textOf(scratch.git(["log", "-1", "--format=%ct %s", fixCommit]));
  const origin = existsSync(request.repo)
    ? await orNull(userGit(["config", "--get", "remote.origin.url"], { cwd: request.repo }))
    : request.repo;
  const hosted = origin && !existsSync(origin) ? repoFromUrl(origin) : null;
  const history = gitHistory(scratch, { before: baseCommit, after: fixCommit });
  return {
    source: {
      kind: "git",
      url: hosted && origin ? origin.replace(/^(https?:\/\/)[^/]*@/, "$1") : null,
      fix_commit: fixCommit,
    },
    repo: hosted ?? safeRepo("local", basename(request.repo.replace(/\/\.git\/?$/, ""))),
    pull: pullFromSubject(described.slice(described.indexOf(" ") + 1)),
    fixedAt: new Date(Number.parseInt(described, 10) * 1000).toISOString(),
    licence: await licenceOf(history),
    history,
  };
}
