import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { CouldNotRun, clip, messageOf } from "../../base";
import { isWithin } from "../../languages/tree";
import type { FetchedFix, Side, Task } from "../../ports";
import { filledMessage, fillingCommands, type Submodule, submoduleSchema, type Upstream } from "../../task";
import { formatFlagsFor, RELEASE_COMMIT_IDENTITY } from "../../task/workspace";
import { type Git, GitError, textOf } from "./git";
import { fetchCommit } from "./git-source";
import { gitHistory, type Scratch } from "./history";
import { asStranger, checkoutOf, isOnHostOf, submoduleUrl } from "./submodule-places";

const MOST_SUBMODULES = 100;

/** A repository whose commits are in the scratch one. */
export interface Superproject {
  scratch: Scratch;
  userGit: Git;
  /** The folder or address that it was fetched from. */
  place: string;
  /** Its address, which a folder may lack. */
  url: string | null;
  task: Task;
}

/** The settings of each entry in a tree's `.gitmodules`. One that is absent or can't be read has none. */
async function declaredIn(git: Git, tree: string): Promise<Map<string, string>[]> {
  const listed = await textOf(git(["config", "--no-includes", "-z", "--list", "--blob", `${tree}:.gitmodules`])).catch(
    (error: unknown) => (error instanceof GitError ? "" : Promise.reject(error)),
  );
  const byName = new Map<string, Map<string, string>>();
  for (const setting of listed.split("\0")) {
    const [, name, key = "", value = ""] = /^submodule\.([^\n]+)\.(\w+)\n(.*)/s.exec(setting) ?? [];
    if (name) byName.set(name, (byName.get(name) ?? new Map()).set(key, value));
  }
  return [...byName.values()];
}

/** Those that `git submodule update` would check out. `parent` is the submodule, or the project, whose tree it is. */
async function submodulesIn(git: Git, tree: string, parent: Pick<Submodule, "path" | "url">): Promise<Submodule[]> {
  const declared = await declaredIn(git, tree);
  if (declared.length === 0) return [];
  const entries = (await textOf(git(["ls-tree", "-r", "-d", "-z", tree]))).split("\0");
  return entries.flatMap((entry) => {
    const [, commit, path = ""] = /^160000 commit (\w+)\t(.*)/s.exec(entry) ?? [];
    const settings = commit ? declared.find((each) => each.get("path") === path) : undefined;
    if (!settings || settings.get("update") === "none") return [];
    const url = submoduleUrl(settings.get("url") ?? "", parent.url);
    const found = { path: parent.path === "." ? path : `${parent.path}/${path}`, commit, url };
    return submoduleSchema.safeParse(found).data ?? [];
  });
}

/** Through a repository of its own, so that nothing but the one commit arrives, whatever its server does. */
async function copyCommit({ scratch, userGit }: Superproject, from: string, commit: string, task: Task): Promise<void> {
  const cwd = await mkdtemp(join(scratch.folder, "submodule-"));
  try {
    await scratch.git(["init", "--quiet", "--bare", "--template=", ...formatFlagsFor(commit)], { cwd });
    await fetchCommit((args, options) => userGit(args, { ...options, cwd: options?.cwd ?? cwd }), from, commit, task);
    await scratch.git(["update-ref", "refs/pinned", commit], { cwd });
    // An index refuses the paths that a checkout must not write, such as `.git`.
    await scratch.git(["read-tree", commit], { cwd });
    await scratch.git(["fetch", "--quiet", "--depth=1", "--no-tags", `file://${cwd}`, "refs/pinned"]);
  } catch (error) {
    throw error instanceof GitError ? new CouldNotRun("bad_input", error.message) : error;
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

async function fetchSubmodule(project: Superproject, { path, commit, url }: Submodule): Promise<void> {
  const { task } = project;
  const checkout = checkoutOf(project.place, path);
  try {
    if (checkout) return await copyCommit(project, checkout, commit, task);
  } catch (error) {
    // A clone's copy may be older or shallower than this commit needs.
    if (!url || !(error instanceof CouldNotRun)) throw error;
  }
  if (!url) throw new CouldNotRun("bad_input", "It has no plain http(s) address.");
  await copyCommit(project, url, commit, asStranger(task, project.url));
}

/** For each tree, its submodules and theirs. One that can't be had for every tree stays empty in all of them. */
async function fetchAll(project: Superproject, trees: readonly string[]): Promise<Submodule[][]> {
  const { scratch, task } = project;
  const fetched = new Set<string>();
  const missing: string[] = [];

  async function obtain(submodule: Submodule): Promise<boolean> {
    const { path, commit, url } = submodule;
    try {
      if (!fetched.has(commit)) await fetchSubmodule(project, submodule);
      fetched.add(commit);
      return true;
    } catch (error) {
      // The host that has just given the repository will answer again. Any other may be gone for good.
      const mayPass = error instanceof CouldNotRun && error.why === "network" && isOnHostOf(project.place, url ?? "");
      if (!(error instanceof CouldNotRun) || mayPass || task.signal.aborted) throw error;
      const advice = "To have it, give a clone in which it is checked out.";
      task.log(`The submodule ${clip(path, 200)} stays empty. ${messageOf(error)} ${advice}\n`);
      missing.push(path);
      return false;
    }
  }

  const lists: Submodule[][] = [];
  for (const tree of trees) {
    const list = await submodulesIn(scratch.git, tree, { path: ".", url: project.url });
    for (const [index, submodule] of list.entries()) {
      if (index >= MOST_SUBMODULES) missing.push(submodule.path);
      else if (!missing.includes(submodule.path) && (await obtain(submodule))) {
        list.push(...(await submodulesIn(scratch.git, submodule.commit, submodule)));
      }
    }
    lists.push(list);
  }
  return lists.map((list) => list.filter(({ path }) => !missing.some((folder) => isWithin(path, folder))));
}

/** A commit with no parent, the same on every machine, in which the submodules are ordinary folders. */
async function filledCommit({ git, folder }: Scratch, upstream: Upstream): Promise<string> {
  if (upstream.submodules.length === 0) return upstream.commit;
  // Git wants a work tree for one of these commands, though it writes nothing there.
  const env = { GIT_INDEX_FILE: join(folder, "filled.index"), GIT_DIR: ".", GIT_WORK_TREE: "." };
  for (const command of fillingCommands(upstream)) await git(command, { env });
  const tree = await textOf(git(["write-tree"], { env }));
  return textOf(git(["commit-tree", "-m", filledMessage(upstream), tree], { env: RELEASE_COMMIT_IDENTITY }));
}

/** The commit with these of its submodules, or else with all that can be had. */
export async function commitWithSubmodules(
  project: Superproject,
  commit: string,
  recorded?: Submodule[],
): Promise<string> {
  for (const submodule of recorded ?? []) await fetchSubmodule(project, submodule);
  const [submodules = []] = recorded ? [recorded] : await fetchAll(project, [commit]);
  return filledCommit(project.scratch, { commit, submodules });
}

/**
 * The fix with its submodules as ordinary folders on both sides. So one that the fix moves shows as changes to files,
 * and whatever patches, sets aside or exports a workspace's files treats a submodule's alike.
 */
export async function fixWithSubmodules(
  project: Omit<Superproject, "url">,
  { sides, ...fix }: FetchedFix & { sides: Record<Side, string> },
): Promise<FetchedFix> {
  if (fix.source.kind !== "git") return fix;
  const { scratch } = project;
  const [submodules = [], afterwards = []] = await fetchAll({ ...project, url: fix.source.url }, [
    sides.before,
    sides.after,
  ]);
  const upstream = { commit: sides.before, submodules };
  const before = await filledCommit(scratch, upstream);
  const after = await filledCommit(scratch, { commit: sides.after, submodules: afterwards });
  const source = submodules.length > 0 ? { ...fix.source, upstream } : fix.source;
  return { ...fix, source, history: gitHistory(scratch, { before, after }) };
}
