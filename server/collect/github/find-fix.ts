import { z } from "zod";
import {
  CLOSE_AFTER_MERGE,
  type Closing,
  closedByDescription,
  closers,
  isMergedAtClosing,
  type Mention,
} from "../rules/github/closing";
import { secondsOf } from "../rules/github/time";
import { MOST_EVENTS, type Project } from "./project";
import { type Hit, type Issue, type IssueEvent, pullSchema } from "./schemas";

export type Finding = { mentions: number[] } & ({ pull: number } | { pull: null; why: string });

const UNKNOWN_COMMIT = 422;

/** REST says that there is such a link, but not what is at its other end. */
export function isLinkedByHand(events: IssueEvent[]): boolean {
  const countOf = (kind: string): number => events.filter(({ event }) => event === kind).length;
  return countOf("connected") > countOf("disconnected");
}

async function saysItCloses(project: Project, { body }: Hit, issue: Issue): Promise<boolean> {
  const withKeyword = closedByDescription(body ?? "").filter(({ number }) => number === issue.number);
  return (await project.ownNumbers(withKeyword)).length > 0;
}

const mergedAtClosing = (project: Project, { at }: Closing): Promise<Hit[]> =>
  project.during("merged", at - CLOSE_AFTER_MERGE.latest, at - CLOSE_AFTER_MERGE.earliest);

/** It asks by time first, as a small number is in more descriptions than one page of a search holds. */
async function closersBySearch(project: Project, issue: Issue, closing: Closing): Promise<Mention[]> {
  for (const search of [() => mergedAtClosing(project, closing), () => project.mergedWith(issue.number)]) {
    const withKeyword: Mention[] = [];
    for (const hit of await search()) {
      const mergedAt = (await saysItCloses(project, hit, issue)) && (await project.pull(hit.number))?.merged_at;
      if (mergedAt) withKeyword.push({ number: hit.number, mergedAt: secondsOf(mergedAt), hasKeyword: true });
    }
    if (withKeyword.length > 0) return withKeyword;
  }
  return [];
}

async function mentionsOf(project: Project, issue: Issue, events: IssueEvent[]): Promise<Mention[]> {
  const mentions = new Map<number, Mention>();
  for (const { event, source } of events) {
    const from = source?.issue;
    if (event !== "cross-referenced" || !from?.pull_request || from.state !== "closed") continue;
    if (from.pull_request.merged_at === null || !(await project.owns(from))) continue;
    // Older servers leave the time of the merge out.
    const mergedAt = from.pull_request.merged_at ?? (await project.pull(from.number))?.merged_at;
    if (!mergedAt) continue;
    const hasKeyword = await saysItCloses(project, from, issue);
    mentions.set(from.number, { number: from.number, mergedAt: secondsOf(mergedAt), hasKeyword });
  }
  return [...mentions.values()];
}

/** The first to be merged: a later one, such as a release, only carried the commit along. */
async function pullOfCommit({ client, path, repository }: Project, sha: string): Promise<number | undefined> {
  const pulls = await client.list(`${path}/commits/${sha}/pulls`, z.array(pullSchema), 1, { absent: [UNKNOWN_COMMIT] });
  return pulls
    .filter(({ merged_at, base }) => merged_at && (base?.repo?.id ?? repository.github_id) === repository.github_id)
    .sort((a, b) => secondsOf(a.merged_at as string) - secondsOf(b.merged_at as string))[0]?.number;
}

async function pullLinkedByHand(project: Project, mentions: Mention[], closing: Closing): Promise<number | undefined> {
  const mentioned = mentions.filter(({ mergedAt }) => isMergedAtClosing(mergedAt, closing));
  const merged = mentioned.length > 0 ? mentioned : await mergedAtClosing(project, closing);
  return merged.length === 1 ? merged[0]?.number : undefined;
}

/** A backport repeats the fix's description, so one for the default branch comes first. */
async function bestCloser(project: Project, withKeyword: Mention[]): Promise<number | undefined> {
  for (const { number } of withKeyword.slice(0, 5))
    if (withKeyword.length === 1 || (await project.pull(number))?.base?.ref === project.repository.default_branch)
      return number;
  return withKeyword[0]?.number;
}

/** The merged pull request behind an issue's last close, by the strongest evidence first. */
export async function findFix(project: Project, issue: Issue): Promise<Finding> {
  if (issue.state !== "closed") return { pull: null, why: "The issue is still open.", mentions: [] };
  if (issue.state_reason === "not_planned" || issue.state_reason === "duplicate") {
    const reason = issue.state_reason === "duplicate" ? "a duplicate" : "not planned";
    return { pull: null, why: `The issue was closed as ${reason}.`, mentions: [] };
  }

  const events = await project.timeline(issue.number);
  // Its last close would be among the events that were not read.
  if (events.length >= MOST_EVENTS)
    return { pull: null, why: "The issue's timeline is too long to read.", mentions: [] };
  const closed = events.findLast(({ event }) => event === "closed");
  const reopenedAt = events.findLast(({ event }) => event === "reopened")?.created_at;
  const closing: Closing = {
    at: secondsOf(issue.closed_at ?? closed?.created_at ?? ""),
    reopenedAt: reopenedAt ? secondsOf(reopenedAt) : null,
  };
  const found = await mentionsOf(project, issue, events);
  let pull = closed?.commit_id ? await pullOfCommit(project, closed.commit_id) : undefined;
  const isUnexplained = pull === undefined && closers(found, closing).length === 0;
  if (isUnexplained && project.mayMissReferences && !Number.isNaN(closing.at)) {
    const searched = await closersBySearch(project, issue, closing);
    found.push(...searched.filter(({ number }) => !found.some((known) => known.number === number)));
  }

  const withKeyword = closers(found, closing);
  pull ??= await bestCloser(
    project,
    withKeyword.filter(({ mergedAt }) => isMergedAtClosing(mergedAt, closing)),
  );
  if (!closed?.commit_id) {
    if (isLinkedByHand(events) && !Number.isNaN(closing.at)) pull ??= await pullLinkedByHand(project, found, closing);
    pull ??= await bestCloser(project, withKeyword);
  }

  const mentions = found.map(({ number }) => number);
  if (pull !== undefined) return { pull, mentions };
  const why = closed?.commit_id
    ? `Commit ${closed.commit_id.slice(0, 7)} closed the issue, and is in no merged pull request of this repository.`
    : "No merged pull request of this repository closed the issue.";
  return { pull: null, why, mentions };
}
