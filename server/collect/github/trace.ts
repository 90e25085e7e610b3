import { CLOSE_AFTER_MERGE, closedByDescription, closedByMessage } from "../rules/github/closing";
import { secondsOf } from "../rules/github/time";
import type { Fix, Lead, ReportedIssue, Traced } from "../rules/lead";
import { findFix, isLinkedByHand } from "./find-fix";
import { type PullHistory, readHistory, readPatch } from "./patch";
import type { Project } from "./project";
import type { Issue, Pull } from "./schemas";

/** Each costs two requests or more. */
const MOST_ISSUES = 20;

const ascending = (numbers: number[]): number[] => [...new Set(numbers)].sort((a, b) => a - b);

const reportOf = (issue: Issue | Pull): ReportedIssue => ({
  number: issue.number,
  url: issue.html_url ?? null,
  title: issue.title ?? null,
  body: issue.body ?? "",
  labels: (issue.labels ?? []).flatMap((label) => (typeof label === "string" ? label : (label.name ?? []))),
  closed_at: issue.closed_at ?? null,
});

function leadOf({ repository }: Project, issues: (Issue | Pull)[], fix: Fix | null, mentions: number[]): Lead {
  return {
    repo: repository.name,
    clone_url: repository.clone_url,
    licence: repository.licence,
    issues: issues.toSorted((a, b) => a.number - b.number).map(reportOf),
    fix,
    linked_pulls: ascending(mentions).filter((number) => number !== fix?.pull),
    test: null,
  };
}

/** The issues that a pull request may have closed, as seen from its own side. */
async function issuesItMayClose(project: Project, pull: Pull, { own, landed }: PullHistory): Promise<number[]> {
  const messages = [...own, ...(landed ? [landed] : [])].flatMap(({ message }) => closedByMessage(message));
  const named = await project.ownNumbers([...closedByDescription(pull.body ?? ""), ...messages]);
  const mergedAt = secondsOf(pull.merged_at as string);
  const linked = isLinkedByHand(await project.timeline(pull.number))
    ? await project.during("closed", mergedAt + CLOSE_AFTER_MERGE.earliest, mergedAt + CLOSE_AFTER_MERGE.latest)
    : [];
  return ascending([...named, ...linked.map(({ number }) => number)]).slice(0, MOST_ISSUES);
}

async function describeFix(project: Project, pull: Pull, history: PullHistory): Promise<Fix> {
  const { patch, paths, notes } = await readPatch(project, pull, history);
  const branch = pull.base?.ref;
  if (branch && branch !== project.repository.default_branch)
    notes.push(`It was merged into ${branch}, which is not the default branch.`);
  if (!history.landing?.base) notes.push("GitHub's history doesn't show which commit came before the fix.");
  return {
    pull: pull.number,
    title: pull.title ?? null,
    url: pull.html_url ?? null,
    commit: history.landed?.sha ?? null,
    base_commit: history.landing?.base ?? null,
    merge_method: history.landing?.method ?? null,
    fixed_at: pull.merged_at ?? null,
    paths,
    notes,
    patch,
  };
}

/** `known` is an issue that is taken to be fixed by it. Any other must trace back to this pull request. */
async function tracePull(project: Project, number: number, known: Issue | null, mentions: number[]): Promise<Traced> {
  const pull = await project.pull(number);
  if (!pull?.merged_at) {
    const why = pull
      ? `Pull request #${number} is not merged.`
      : `${project.repository.name} has no pull request #${number}.`;
    return { lead: known && leadOf(project, [known], null, mentions), why_no_fix: why };
  }

  const history = await readHistory(project, pull);
  const issues = known ? [known] : [];
  const allMentions = [...mentions];
  for (const each of await issuesItMayClose(project, pull, history)) {
    const issue = each === known?.number ? null : await project.issue(each);
    if (!issue || issue.pull_request || !(await project.owns(issue))) continue;
    const finding = await findFix(project, issue);
    if (finding.pull !== number) continue;
    issues.push(issue);
    allMentions.push(...finding.mentions);
  }
  const fix = await describeFix(project, pull, history);
  return { lead: leadOf(project, issues.length > 0 ? issues : [pull], fix, allMentions), why_no_fix: null };
}

/** With `givenPull`, that one is taken to be the fix. */
export async function trace(project: Project, number: number, givenPull: number | null): Promise<Traced> {
  const issue = await project.issue(number);
  if (!issue) return { lead: null, why_no_fix: `${project.repository.name} has no issue #${number}.` };
  if (!(await project.owns(issue)))
    return { lead: null, why_no_fix: `The issue was moved to ${issue.html_url ?? "another repository"}.` };
  if (issue.pull_request) return tracePull(project, givenPull ?? number, null, []);

  const finding = await findFix(project, issue);
  if (givenPull !== null) return tracePull(project, givenPull, issue, finding.mentions);
  if (finding.pull !== null) return tracePull(project, finding.pull, issue, finding.mentions);
  return { lead: leadOf(project, [issue], null, finding.mentions), why_no_fix: finding.why };
}
