import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { candidates, judgments, reports, triageDecisions } from "../../../db/schema";
import {
  type Candidate,
  type CandidateView,
  findCandidate,
  findReportRow,
  readReport,
  saveReport,
  settledComponent,
  type TriageItem,
  withClone,
} from "../../collect";
import { awaitsKeeping, requestOf, UNKNOWN_FIX, UNKNOWN_ISSUE } from "../../collect/rules";
import { parseInput, repoFromUrl } from "../../engine/base";
import { pathsInPatch } from "../../engine/patch";
import {
  type BugRequest,
  bugRequestSchema,
  instanceId,
  isRelease,
  parseIssue,
  upstreamCommit,
} from "../../engine/task";
import { authorise, BATCH, type Context, isAmong, type Job, newestJobIn, viewJob } from "../../platform";
import { isOpen, redact } from "../../platform/rules";
import { endedBy, type RoundEnd, workOn } from "../rounds/record";
import type { Miss } from "../rules";
import { findStarter, STARTER_BUGS } from "../starter/catalogue";
import { findVersion, newestVerification, type Verification, viewVerification } from "../versions/evidence";
import { currentHash } from "../versions/record";
import type { ReproductionView } from "../views/candidates";

type Row = Pick<TriageItem, "changes" | "verdict" | "decision" | "component"> & { candidate: Candidate };

type CandidateProgress = Pick<CandidateView, "state" | "reason" | "progress" | "job">;

// Fetching is about this much of the time that a reproduction takes.
const ASSEMBLE_SHARE = 0.2;

/** Whether the starter set made this very version here, though an import may have brought it first. */
export function isStarterVersion({ db }: Context, version: string): boolean {
  const isMade = and(eq(candidates.origin, "starter"), eq(candidates.version, version));
  return hasRow(db, candidates, isMade);
}

/** A curator may name a bug by its instance's id too. */
export function candidateIdOf(context: Context, id: string): string {
  const hash = hasRow(context.db, candidates, eq(candidates.id, id)) ? undefined : currentHash(context, id);
  return hash ? findVersion(context, hash).candidate_id : id;
}

/** Its inputs: those that it was added with, or those that its report comes to. */
export function getCandidateRequest(context: Context, id: string): BugRequest {
  authorise(context, "curator");
  const { request_blob } = findCandidate(context, id);
  if (request_blob) return bugRequestSchema.parse(JSON.parse(context.blobs.readText(request_blob)));
  const row = findReportRow(context, id);
  const request = requestOf(withClone(context, readReport(context, row)), context.blobs.readText);
  const component = rowsWhere(context, eq(candidates.id, row.candidate_id))[0]?.component ?? undefined;
  return parseInput(bugRequestSchema, { ...request, component });
}

function rowsWhere({ db }: Context, condition: SQL | undefined): Row[] {
  return db
    .select({
      candidate: candidates,
      changes: reports.changes,
      verdict: judgments.verdict,
      decision: triageDecisions.decision,
      component: settledComponent,
    })
    .from(candidates)
    .innerJoin(reports, eq(reports.candidate_id, candidates.id))
    .leftJoin(judgments, eq(judgments.id, reports.judgment_id))
    .leftJoin(triageDecisions, eq(triageDecisions.id, reports.triage_id))
    .where(condition)
    .orderBy(sql`${candidates}.rowid`)
    .all();
}

function shareDone(job: Job): number {
  if (!isOpen(job.state)) return 1;
  if (job.kind === "trace") return 0;
  // It has no end in sight, and verifying is still to come.
  if (job.kind === "narrow" || job.kind === "revise") return ASSEMBLE_SHARE;
  return job.kind === "assemble" ? job.progress * ASSEMBLE_SHARE : ASSEMBLE_SHARE + job.progress * (1 - ASSEMBLE_SHARE);
}

function progressOf(
  context: Context,
  job: Job,
  verification: Verification | null,
  end: RoundEnd | null,
): CandidateProgress {
  const waiting = job.error
    ? `Trying again soon. ${job.error}`
    : job.kind !== "assemble" && job.kind !== "trace"
      ? "Fetched, and waiting its turn"
      : "Waiting its turn";
  const reasons = {
    queued: waiting,
    running: job.step,
    paused: job.error,
    done: [verification?.finding.reason ?? end?.reason, end?.stopped].filter(Boolean).join(" "),
    failed: job.error,
    cancelled: job.error,
  };
  return {
    state:
      job.state === "running"
        ? "running"
        : isOpen(job.state)
          ? "queued"
          : (verification?.finding.state ?? (end ? "not_reproduced" : "error")),
    reason: reasons[job.state] ?? "Starting",
    progress: shareDone(job),
    job: viewJob(context, job),
  };
}

const wasDropped = ({ decision }: Row): boolean => decision === "drop" || decision === "unusable";

export const isDropped = (context: Context, id: string): boolean =>
  rowsWhere(context, eq(candidates.id, id)).some(wasDropped);

function unwanted(row: Row): CandidateProgress {
  const reason = wasDropped(row) ? "Dropped in triage." : "It runs once a curator keeps it.";
  return { state: wasDropped(row) ? "dropped" : "new", reason, progress: 0, job: null };
}

function describe(
  context: Context,
  row: Row,
  job: Job | null = row.candidate.wanted ? newestJobIn(context, BATCH.candidate(row.candidate.id)) : null,
): { view: CandidateView; verification: Verification | null; end: RoundEnd | null } {
  const { id, url, origin, title, source_label, version } = row.candidate;
  const end = job?.state === "done" ? endedBy(context, job.id) : null;
  // A round that was turned down before it ran has none, and an earlier attempt's says nothing of this one.
  const isVerification = job?.state === "done" && (!end || end.verification_id !== null);
  const verification = isVerification && version ? newestVerification(context, version) : null;
  return {
    verification,
    end,
    view: {
      id,
      url,
      ...(job ? progressOf(context, job, verification, end) : unwanted(row)),
      verdict: row.verdict,
      origin,
      changes: row.changes,
      title,
      source_label,
      instance_id: version && findVersion(context, version).instance_id,
      version,
      verification_id: verification?.id ?? null,
      sandbox: verification?.build.sandbox ?? null,
    },
  };
}

function describeOne(context: Context, id: string): ReturnType<typeof describe> {
  const [row] = rowsWhere(context, eq(candidates.id, findReportRow(context, id).candidate_id));
  return describe(context, row as Row);
}

export function getCandidate(context: Context, id: string): CandidateView {
  authorise(context, "curator");
  return describeOne(context, id).view;
}

export function listCandidates(context: Context): CandidateView[] {
  authorise(context, "curator");
  const rows = rowsWhere(context, and(eq(candidates.dismissed, false), isNull(reports.merged_into)));
  return rows.map((row) => describe(context, row).view);
}

/** Dropping a candidate cancels what is under way, which says nothing of how far it would have come. */
function lastAnswerOf(context: Context, id: string): Job | undefined {
  const isAnswer = (job: Job): boolean => job.state === "failed" || endedBy(context, job.id) !== null;
  return workOn(context, id).jobs.findLast(isAnswer);
}

/** Each that was ever set to run, dismissed or not. One that has been dropped since stands as its last answer left it. */
export function listAttempted(context: Context): CandidateView[] {
  const hasJob = sql`exists (select 1 from jobs where batch = ${BATCH.candidate("")} || ${candidates.id})`;
  return rowsWhere(context, and(hasJob, isNull(reports.merged_into))).flatMap((row) => {
    if (row.candidate.wanted) return describe(context, row).view;
    const answer = lastAnswerOf(context, row.candidate.id);
    return answer ? describe(context, row, answer).view : [];
  });
}

/** The candidates that these reports are of, oldest first. */
export function describeReports(context: Context, ids: readonly number[]): CandidateView[] {
  return rowsWhere(context, isAmong(reports.id, ids)).map((row) => describe(context, row).view);
}

/** How a candidate stands, and what stopped one that has ended unverified. */
export interface CandidateWithMiss extends CandidateView {
  miss: Miss | null;
  dismissed: boolean;
}

export function withMisses(context: Context, ids: readonly string[]): CandidateWithMiss[] {
  return rowsWhere(context, isAmong(candidates.id, ids)).map((row) => {
    const { view, end } = describe(context, row);
    const isMiss = view.state === "error" || view.state === "not_reproduced";
    const miss = isMiss ? (end?.outcome ?? view.job?.cause ?? "unexpected") : null;
    return { ...view, miss, dismissed: row.candidate.dismissed };
  });
}

/** Those that are wanted. */
export function listStarters(context: Context): CandidateView[] {
  const slugs = STARTER_BUGS.map(({ slug }) => slug);
  // One that was merged into another is no longer wanted.
  const isListed = and(eq(candidates.wanted, true), eq(candidates.dismissed, false));
  return rowsWhere(context, and(isAmong(candidates.id, slugs), isListed)).map((row) => describe(context, row).view);
}

/** A starter's id is known before it is fetched, so even an offline result can name it. */
function expectedInstanceId(candidateId: string): string | null {
  const bug = findStarter(candidateId);
  if (!bug) return null;
  const { repo, pull, buggy, fixed } = bug;
  return instanceId(repo, pull, { kind: "npm", package: bug.package, buggy, fixed, fix_commit: null }, "");
}

export function getReproduction(context: Context, candidateId: string): ReproductionView {
  authorise(context, "curator");
  const { view, verification, end } = describeOne(context, candidateId);
  const evidence = verification && viewVerification(verification);
  return {
    instance_id: view.instance_id ?? expectedInstanceId(candidateId),
    state: view.state === "new" || view.state === "dropped" || view.job?.state === "paused" ? "error" : view.state,
    reason: view.reason,
    FAIL_TO_PASS: evidence?.FAIL_TO_PASS ?? [],
    PASS_TO_PASS: evidence?.PASS_TO_PASS ?? [],
    files_left_out_for_time: evidence?.suite?.files_left_out_for_time ?? 0,
    flaky: evidence?.flaky ?? [],
    cause: evidence ? evidence.cause : (end?.outcome ?? view.job?.cause ?? null),
    failure_match: evidence?.match?.verdict ?? null,
    sandbox: view.sandbox,
    dockerfile_built: evidence?.dockerfile_built ?? false,
    candidate_id: view.id,
    version: view.version,
  };
}

/** The report of a starter or an added bug, from its inputs and, once it has been fetched, from its version. */
export function reportGivenBug(context: Context, id: string): void {
  const { origin, version, url } = findCandidate(context, id);
  if (awaitsKeeping(origin)) return;
  const request = getCandidateRequest(context, id);
  const { title, body } = parseIssue(request.issue);
  const content = version ? findVersion(context, version).content : null;
  const { source } = request;
  const number = /\/issues\/(\d{1,9})\b/.exec(url ?? "")?.[1];
  const goldPaths = content ? pathsInPatch(context.blobs.readText(content.gold_patch_blob)) : [];

  saveReport(context, id, {
    repo: content?.repo ?? findStarter(id)?.repo ?? (isRelease(source) ? null : repoFromUrl(source.repo)),
    clone_url: null,
    licence: content?.licence ?? null,
    issues: [
      { ...UNKNOWN_ISSUE, number: number ? Number(number) : null, url, title: redact(title), body: redact(body) },
    ],
    fix: {
      ...UNKNOWN_FIX,
      pull: content?.pull ?? request.pull ?? null,
      commit: content?.source.fix_commit ?? null,
      base_commit: content?.source.kind === "git" ? upstreamCommit(content) : null,
      fixed_at: content?.fixed_at ?? null,
      paths: [...goldPaths, ...(content?.test_patch_paths ?? [])],
      patch_blob: content?.gold_patch_blob ?? null,
    },
    linked_pulls: [],
    test: null,
    // It came with all that it needs, so GitHub is never asked.
    traced: true,
    why_no_fix: null,
  });
}
