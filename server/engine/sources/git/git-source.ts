import { existsSync } from "node:fs";
import { isIP } from "node:net";
import { basename, join } from "node:path";
import { CouldNotRun, notPublic, repoFromUrl, safeRepo } from "../../base";
import { addressesWithin, complaintIn, isNetworkTrouble } from "../../host";
import type { AddressRule, FetchedFix, FixHistory, Side, Task } from "../../ports";
import { type GitRequest, type PatchRequest, pullFromSubject } from "../../task";
import { identifyLicence } from "../../task/licence";
import { type Git, GitError, switchToSha256, textOf } from "./git";
import { gitHistory, type Scratch } from "./history";
import { applyToIndex } from "./workspace";

/** Settings under which git reaches only the addresses that were checked, and follows no redirect. */
async function within(rule: AddressRule, url: URL): Promise<string[]> {
  const found = await addressesWithin(rule, url);
  const addresses = found.map(({ address, family }) => (family === 6 ? `[${address}]` : address));
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const isName = !isIP(url.hostname) && !url.hostname.startsWith("[");
  return [
    "http.followRedirects=false",
    ...(isName ? [`http.curloptResolve=${url.hostname}:${port}:${addresses.join()}`] : []),
  ];
}

/** A login of no worth keeps `.netrc` out, and the longest `insteadOf` overrules one that leads to ssh or a token. */
function withoutCredentials(repo: string): string[] {
  const address = repo.replace("://", "://anonymous:none@");
  return ["credential.helper=", `http.${address}.extraHeader=`, `url.${address}.insteadOf=${repo}`];
}

async function gitFor(git: Git, repo: string, task: Task): Promise<Git> {
  const rule = task.addressRuleFor?.(repo);
  if (!rule && !task.withholdsCredentials?.(repo)) return git;
  const settings = [...withoutCredentials(repo), ...(rule ? await within(rule, new URL(repo)) : [])];
  // On the command line, a setting's name would end at any `=` in the address.
  if (repo.includes("=")) throw new CouldNotRun("bad_input", `${repo} is not the plain address of a repository.`);
  const flags = settings.flatMap((setting) => ["-c", setting]);
  return (args, options) => git([...flags, ...args], { ...options, env: { ...options?.env, GIT_ASKPASS: "" } });
}

const USES_SHA256 = /mismatched algorithms: client sha1; server sha256/;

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

interface Remote {
  /** It reaches only what the task may. */
  git: Git;
  fetch(...args: string[]): Promise<Buffer>;
}

/** Lends `use` the way to a repository, and turns git's failures into their causes. */
export async function withRemote<Result>(
  anywhere: Git,
  repo: string,
  task: Task,
  use: (remote: Remote) => Promise<Result>,
): Promise<Result> {
  const git = await gitFor(anywhere, repo, task);
  async function fetch(...args: string[]): Promise<Buffer> {
    const attempt = (): Promise<Buffer> => git(["fetch", "--quiet", "--no-tags", ...args]);
    return attempt().catch(async (error: unknown) => {
      if (!(error instanceof GitError && USES_SHA256.test(error.output))) throw error;
      await switchToSha256(git);
      return attempt();
    });
  }
  try {
    return await use({ git, fetch });
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    if (task.addressRuleFor?.(repo) && /returned error: 30\d/.test(error.output)) {
      throw new CouldNotRun(
        "bad_input",
        `${repo} redirects. Give the address that it leads to, as only an admin's is followed.`,
      );
    }
    if (git !== anywhere && /Authentication failed|could not read Username/.test(error.output)) {
      throw notPublic(repo);
    }
    const cause = isNetworkTrouble(error.output) ? "network" : "bad_input";
    throw new CouldNotRun(cause, `The repository ${repo} can't be fetched: ${complaintIn(error.output)}`);
  }
}

/** A partial clone can't serve the files that it lacks. Having it fetch them would run what its own settings name. */
export async function originIfPartial(git: Git, repo: string): Promise<string | null> {
  const setting = (name: string): Promise<string | null> =>
    orNull(git(["config", "--get", `remote.origin.${name}`], { cwd: repo }));
  return existsSync(`${repo}/.`) && (await setting("promisor")) === "true" ? setting("url") : null;
}

/** Brings a commit and its parent into the scratch repository, and gives the commit's full hash. */
export function fetchCommit(anywhere: Git, repo: string, name: string, task: Task): Promise<string> {
  task.log(`Fetching ${name} from ${repo}\n`);
  return withRemote(anywhere, repo, task, async ({ git: userGit, fetch }) => {
    const wanted = (existsSync(repo) && (await findCommit(userGit, name, repo))) || name;
    const fetchFrom = async (place: string | null): Promise<boolean> =>
      place !== null && (await orNull(fetch("--depth=2", "--", place, wanted))) !== null;
    const isFetched = (await fetchFrom(repo)) || (await fetchFrom(await originIfPartial(userGit, repo)));
    // A server can't be asked for a shortened hash.
    if (!isFetched) {
      const isShallow = (await textOf(userGit(["rev-parse", "--is-shallow-repository"]))) === "true";
      const everything = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
      await fetch(isShallow ? "--unshallow" : "--update-shallow", "--", repo, ...everything);
    }
    const commit = await findCommit(userGit, isFetched ? "FETCH_HEAD" : name);
    if (!commit) throw new CouldNotRun("bad_input", `${repo} has no commit "${name}".`);
    return commit;
  });
}

/** The tree that the patch makes of the buggy commit. */
async function treeWithPatch({ git, folder }: Scratch, base: string, patch: string): Promise<string> {
  const env = { GIT_INDEX_FILE: join(folder, "patched.index") };
  await git(["read-tree", base], { env });
  await applyToIndex(git, base, patch, env).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    throw new CouldNotRun("bad_input", `The patch doesn't apply to ${base.slice(0, 7)}: ${complaintIn(error.output)}`);
  });
  return textOf(git(["write-tree"], { env }));
}

async function fetchSides(
  request: GitRequest | PatchRequest,
  scratch: Scratch,
  userGit: Git,
  task: Task,
): Promise<Record<Side, string>> {
  function fetch(name: string): Promise<string> {
    const [, first, last] = /^(.+?)\.{2,3}(.*)/.exec(name) ?? [];
    if (!first) return fetchCommit(userGit, request.repo, name, task);
    const advice = `For a fix of several commits, give ${last || "the last"} as the fix and ${first} as its base (--base).`;
    throw new CouldNotRun("bad_input", `"${name}" is a range, and one commit is needed. ${advice}`);
  }
  if (request.kind === "patch") {
    const before = await fetch(request.base);
    return { before, after: await treeWithPatch(scratch, before, request.patch) };
  }
  const after = await fetch(request.fix);
  const before = request.base ? await fetch(request.base) : await findCommit(scratch.git, `${after}^1`);
  if (before) return { before, after };
  throw new CouldNotRun(
    "bad_input",
    `The commit before ${request.fix} is not in ${request.repo}: it is the first commit, or the clone is shallow.`,
  );
}

export async function licenceOf(history: FixHistory): Promise<string | null> {
  const file = (await history.listFiles("before")).find((path) => /^(licen[cs]e|copying)(\.\w+)?$/i.test(path));
  return file ? identifyLicence((await history.read("before", file)) ?? "") : null;
}

/** A clone is named by its remote, and otherwise by its folder. */
export async function identifyRepository(userGit: Git, place: string): Promise<{ repo: string; url: string | null }> {
  const origin = existsSync(place)
    ? await orNull(userGit(["config", "--get", "remote.origin.url"], { cwd: place }))
    : place;
  const hosted = origin && !existsSync(origin) ? repoFromUrl(origin) : null;
  return {
    repo: hosted ?? safeRepo("local", basename(place.replace(/\/\.git\/?$/, ""))),
    url: hosted && origin ? origin.replace(/^(https?:\/\/)[^/]*@/, "$1") : null,
  };
}

/** `userGit` has the user's own settings, whose credentials and proxies a fetch needs. */
export async function fetchGitFix(
  request: GitRequest | PatchRequest,
  scratch: Scratch,
  userGit: Git,
  task: Task,
): Promise<FetchedFix & { sides: Record<Side, string> }> {
  const sides = await fetchSides(request, scratch, userGit, task);
  const fixCommit = request.kind === "git" ? sides.after : null;
  const described = await textOf(scratch.git(["log", "-1", "--format=%ct %s", fixCommit ?? sides.before]));
  const committedAt = Number.parseInt(described, 10) * 1000;
  const { repo, url } = await identifyRepository(userGit, request.repo);
  const history = gitHistory(scratch, sides);
  return {
    source: { kind: "git", url, fix_commit: fixCommit },
    repo,
    pull: fixCommit ? pullFromSubject(described.slice(described.indexOf(" ") + 1)) : null,
    fixedAt: new Date((request.kind === "patch" && request.fixed_at) || committedAt).toISOString(),
    licence: await licenceOf(history),
    history,
    sides,
  };
}
