import { eq, sql } from "drizzle-orm";
import { candidates } from "../../../db/schema";
import { type BugRequest, bugRequestSchema } from "../../domain/bug-request";
import { Refusal } from "../../domain/errors";
import { instanceId } from "../../domain/instance-id";
import { isActive } from "../../domain/states";
import { findStarter } from "../../starter/requests";
import type { CandidateView, ReproductionView } from "../../views/candidates";
import type { Context } from "../context";
import { findVersion, newestVerification, type Verification, viewVerification } from "../instances/evidence";
import { BATCH } from "../jobs/enqueue";
import { type Job, newestJobIn, viewJob } from "../jobs/read";

type Candidate = typeof candidates.$inferSelect;

// Fetching is about this much of the time that a reproduction takes.
const ASSEMBLE_SHARE = 0.2;

export function findCandidate({ db }: Context, id: string): Candidate {
  const candidate = db.select().from(candidates).where(eq(candidates.id, id)).get();
  if (!candidate) throw new Refusal("not_found", `There is no candidate "${id}".`);
  return candidate;
}

export function getCandidateRequest(context: Context, id: string): BugRequest {
  return bugRequestSchema.parse(JSON.parse(context.blobs.readText(findCandidate(context, id).request_blob)));
}

function progressOf(job: Job): number {
  if (!isActive(job.state)) return 1;
  return job.kind === "assemble" ? job.progress * ASSEMBLE_SHARE : ASSEMBLE_SHARE + job.progress * (1 - ASSEMBLE_SHARE);
}

function describe(context: Context, candidate: Candidate): { view: CandidateView; verification: Verification | null } {
  const job = newestJobIn(context, BATCH.candidate(candidate.id));
  if (!job) throw new Error(`Candidate ${candidate.id} has no job.`);
  const { id, url, origin, title, source_label, version } = candidate;
  const verification = job.state === "done" && version ? newestVerification(context, version) : null;
  const waiting = job.error
    ? `Trying again soon. ${job.error}`
    : job.kind === "assemble"
      ? "Waiting its turn"
      : "Fetched, and waiting its turn";
  const reasons = {
    queued: waiting,
    running: job.step,
    done: verification?.finding.reason,
    failed: job.error,
    cancelled: job.error,
  };
  return {
    verification,
    view: {
      id,
      url,
      state: isActive(job.state) ? job.state : (verification?.state ?? "error"),
      verdict: null,
      origin,
      title,
      source_label,
      instance_id: version && findVersion(context, version).instance_id,
      version,
      verification_id: verification?.id ?? null,
      reason: reasons[job.state] ?? "Starting",
      sandbox: verification?.build.sandbox ?? null,
      progress: progressOf(job),
      job: viewJob(job),
    },
  };
}

export function getCandidate(context: Context, id: string): CandidateView {
  return describe(context, findCandidate(context, id)).view;
}

export function listCandidates(context: Context): CandidateView[] {
  const rows = context.db.select().from(candidates).where(eq(candidates.dismissed, false)).orderBy(sql`rowid`).all();
  return rows.map((candidate) => describe(context, candidate).view);
}

/** A starter's id is known before it is fetched, so even an offline result can name it. */
function expectedInstanceId(candidateId: string): string | null {
  const bug = findStarter(candidateId);
  if (!bug) return null;
  return instanceId(
    bug.repo,
    bug.pull,
    { kind: "npm", package: bug.package, buggy: bug.buggy, fixed: bug.fixed, fix_commit: null },
    "",
  );
}

export function getReproduction(context: Context, candidateId: string): ReproductionView {
  const { view, verification } = describe(context, findCandidate(context, candidateId));
  const evidence = verification && viewVerification(verification);
  return {
    instance_id: view.instance_id ?? expectedInstanceId(candidateId),
    state: view.state,
    reason: view.reason,
    FAIL_TO_PASS: evidence?.FAIL_TO_PASS ?? [],
    PASS_TO_PASS: evidence?.PASS_TO_PASS ?? [],
    flaky: evidence?.flaky ?? [],
    cause: evidence?.cause ?? view.job.cause,
    failure_match: evidence?.match?.verdict ?? null,
    sandbox: view.sandbox,
    dockerfile_built: evidence?.dockerfile_built ?? false,
    candidate_id: view.id,
    version: view.version,
  };
}
