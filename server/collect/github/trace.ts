import { z } from "zod";
import { LIMITS, listSome, megabytes } from "../../engine/base";
import { CLOSE_AFTER_MERGE, closedByDescription, closedByMessage } from "../rules/github/closing";
import { readDiff, rebuildDiff } from "../rules/github/github-diff";
import { type Commit, type Landing, landingOf, rebaseLanding } from "../rules/github/merge-method";
import { secondsOf } from "../rules/github/time";
import type { Fix, Lead, ReportedIssue, Traced } from "../rules/lead";
import { PAGE_SIZE } from "./client";
import { findFix, isLinkedByHand, type Project } from "./find-fix";
import {
  changedFileSchema,
  type GitCommit,
  gitCommitSchema,
  type Issue,
  listedCommitSchema,
  type Pull,
} from "./schemas";

interface PullHistory {
  /** The pull request's commits, oldest first. */
  own: Commit[];
  landed: Commit | null;
  landing: Landing | null;
}

const LISTED_COMMITS = 250;
const MOST_PAGES = 20;
const commitsSchema = z.array(listedCommitSchema);
const comparisonSchema = z.object({ commits: commitsSchema }).transform(({ commits }) => commits);

const commitOf = ({ sha, parents, message, author, committer }: GitCommit): Commit => ({
  sha,
  parents: parents.map((parent) => parent.sha),
  message: message ?? "",
  authoredAt: author?.date ? secondsOf(author.date) : 0,
  committedAt: committer?.date ? secondsOf(committer.date) : 0,
});

function ownCommits({ client, path }: Project, { number, commits, base, head }: Pull): Promise<GitCommit[]> {
  // The pull request's list stops at 250. A stale `base.sha` only adds commits that no copy will match.
  return (commits ?? 0) > LISTED_COMMITS && base?.sha && head?.sha
    ? client.list(`${path}/compare/${base.sha}...${head.sha}`, comparisonSchema, MOST_PAGES)
    : client.list(`${path}/pulls/${number}/commits`, commitsSchema, MOST_PAGES);
}

async function readHistory(project: Project, pull: Pull): Promise<PullHistory> {
  const { client, path } = project;
  const own = (await ownCommits(project, pull)).map(commitOf);
  const sha = pull.merge_commit_sha;
  const found = sha && (await client.get(`${path}/git/commits/${sha}`, gitCommitSchema, { absent: [422] }));
  if (!found) return { own, landed: null, landing: null };

  const landed = commitOf(found);
  // With part of the commits unseen, a rebase would pass for a squash.
  if (landed.parents.length < 2 && own.length < (pull.commits ?? 0)) return { own, landed, landing: null };
  const landing = landingOf(landed, own);
  if (landing) return { own, landed, landing };
  const history = await client.list(`${path}/commits?sha=${sha}`, commitsSchema, Math.ceil(own.length / PAGE_SIZE));
  return { own, landed, landing: rebaseLanding(landed, own, history.map(commitOf)) };
}

const DIFF_TYPE = "application/vnd.github.diff";
const TOO_LARGE = { absent: [406, 422] };
const COMPARED_FILES = 300;
/** GitHub lists at most 3,000 files. */
const FILE_PAGES = 30;
const MOST_NAMED = 10;

function leftOut(paths: string[]): string[] {
  if (paths.length === 0) return [];
  return [`The patch leaves out what GitHub gave no UTF-8 text for: ${listSome(paths, MOST_NAMED)}.`];
}

/** A pull request's diff is against where its branch left the main line, so it may not apply to the buggy commit. */
async function fetchDiff(
  { client, path }: Project,
  pull: Pull,
  { own, landed, landing }: PullHistory,
): Promise<Buffer | "over_limit" | null> {
  const base = landing?.base;
  const hasMoved = base && landed && !own.some(({ parents }) => parents.includes(base));
  const asLanded =
    hasMoved && (pull.changed_files ?? 0) < COMPARED_FILES
      ? await client.bytes(`${path}/compare/${base}...${landed.sha}`, DIFF_TYPE, TOO_LARGE)
      : null;
  return asLanded ?? client.bytes(`${path}/pulls/${pull.number}`, DIFF_TYPE, TOO_LARGE);
}

async function readPatch(
  project: Project,
  pull: Pull,
  history: PullHistory,
): Promise<Pick<Fix, "patch" | "paths" | "notes">> {
  const diff = await fetchDiff(project, pull, history);
  if (diff !== null && diff !== "over_limit") {
    const { patch, paths, missing } = readDiff(diff);
    return { patch: patch || null, paths, notes: paths.length > 0 ? leftOut(missing) : ["The fix changes no file."] };
  }

  const address = `${project.path}/pulls/${pull.number}/files`;
  const files = await project.client.list(address, z.array(changedFileSchema), FILE_PAGES, TOO_LARGE);
  const { patch, paths, missing } = rebuildDiff(files);
  const unlisted = (pull.changed_files ?? 0) - files.length;
  const notes = unlisted > 0 ? [`GitHub lists only ${files.length} of the ${pull.changed_files} changed files.`] : [];
  if (diff === "over_limit" || Buffer.byteLength(patch) > LIMITS.patchBytes)
    return {
      patch: null,
      paths,
      notes: [`The patch is over ${megabytes(LIMITS.patchBytes)}, and is left out.`, ...notes],
    };
  const rebuilt = "GitHub would not send the whole diff, so the patch was rebuilt file by file, without file modes.";
  return { patch: patch || null, paths, notes: [rebuilt, ...leftOut(missing), ...notes] };
}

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
