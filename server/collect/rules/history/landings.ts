import type { LoggedCommit } from "../../../engine/ports";
import { pullFromSubject } from "../../../engine/task";

/** One piece of work as it reached the branch: a commit, a squash, or the merge of a topic branch. */
export interface Landed {
  commit: LoggedCommit;
  pull: number | null;
  title: string;
  body: string;
  /** The name of the branch that it merges. */
  branch: string;
  /** It only joins two lines of work, and what it brings is listed apart. */
  joinsBranches: boolean;
}

/** Merges within merges are looked into this far. */
const DEEPEST = 20;
const LONGEST_MESSAGE = 20_000;

const MERGE_SUBJECT =
  /^Merge (?:pull request #\d+ (?:in \S+ )?from (?:[^\s/]+\/)?(\S+)|(?:remote-tracking )?(?:branch|tag)(?:es)? '([^']+)'|commit )/;
const LONG_LIVED = /^((origin|upstream)\/)?(main|master|trunk|dev|develop|development|next|staging|release([/-].*)?)$/i;

type Commits = ReadonlyMap<string, LoggedCommit>;

/** Takes out of `pool` all that this commit reaches in it. */
function takeAncestors(pool: Map<string, LoggedCommit>, tips: readonly string[]): Map<string, LoggedCommit> {
  const taken = new Map<string, LoggedCommit>();
  const toVisit = [...tips];
  for (let hash = toVisit.pop(); hash !== undefined; hash = toVisit.pop()) {
    const found = pool.get(hash);
    if (!found) continue;
    pool.delete(hash);
    taken.set(hash, found);
    toVisit.push(...found.parents);
  }
  return taken;
}

/** The line of first parents, oldest first. */
function lineTo(tip: string | undefined, commits: Commits): LoggedCommit[] {
  const line: LoggedCommit[] = [];
  for (let each = commits.get(tip ?? ""); each; each = commits.get(each.parents[0] ?? "")) line.push(each);
  return line.reverse();
}

/** A commit of a pull request may end with its issue's number, so one such commit shows nothing. */
function holdsOtherPulls(side: Commits, pull: number | null): boolean {
  const numbered = [...side.values()].filter(({ subject }) => ![null, pull].includes(pullFromSubject(subject)));
  const numbers = new Set(numbered.map(({ subject }) => pullFromSubject(subject)));
  return numbered.some(({ parents }) => parents.length > 1) || numbers.size >= (pull === null ? 1 : 2);
}

function describe(commit: LoggedCommit, side: Commits): Landed {
  const subject = commit.subject.slice(0, LONGEST_MESSAGE);
  const body = commit.body.slice(0, LONGEST_MESSAGE);
  const pull = pullFromSubject(subject);
  const merge = commit.parents.length > 1 ? MERGE_SUBJECT.exec(subject) : null;
  const branch = merge?.[1] ?? merge?.[2] ?? "";
  // A pull request from a fork often comes from that fork's main branch.
  const isOfFork = pull !== null && /^(main|master)$/.test(branch);
  const isLongLived = merge !== null && (branch === "" ? pull === null : LONG_LIVED.test(branch) && !isOfFork);
  const joinsBranches = commit.parents.length > 2 || holdsOtherPulls(side, pull) || isLongLived;
  if (!merge || joinsBranches) return { commit, pull, title: subject, body, branch, joinsBranches };

  // GitHub and GitLab put the request's title first in the body. Git itself may only list conflicts there.
  const [first = "", ...rest] = /^(#|\*|Conflicts:|See merge request)/.test(body) ? [] : body.split("\n");
  const opening = lineTo(commit.parents[1], side).find(({ parents }) => parents.length === 1);
  const told = first ? { title: first, body: rest.join("\n").trim() } : null;
  const text = told ?? { title: opening?.subject ?? subject, body: opening?.body ?? "" };
  return { commit, pull, branch, joinsBranches, title: text.title, body: text.body.slice(0, LONGEST_MESSAGE) };
}

function addLine(landed: Landed[], tip: string | undefined, pool: Map<string, LoggedCommit>, depth: number): void {
  for (const commit of lineTo(tip, pool)) {
    pool.delete(commit.commit);
    const [, ...others] = commit.parents;
    const side = takeAncestors(pool, others);
    const described = describe(commit, side);
    if (described.joinsBranches && depth < DEEPEST) for (const other of others) addLine(landed, other, side, depth + 1);
    landed.push(described);
  }
}

/** What landed on a branch, oldest first, from its commits with the tip first. */
export function landedOn(commits: readonly LoggedCommit[]): Landed[] {
  const landed: Landed[] = [];
  addLine(landed, commits[0]?.commit, new Map(commits.map((each) => [each.commit, each])), 0);
  return landed;
}
