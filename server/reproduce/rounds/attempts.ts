import { z } from "zod";
import { type CandidateView, findCandidate } from "../../collect";
import { pick, Refusal } from "../../engine/base";
import {
  editedCode,
  listParts,
  NEEDS_A_CONTAINER,
  NO_MODEL,
  type TestFile,
  type VersionDraft,
} from "../../engine/task";
import { atomically, audit, authorise, BATCH, type Context, enqueue, newestJobIn, stageOf } from "../../platform";
import { isOpen } from "../../platform/rules";
import { reproduceCandidate } from "../candidates/add";
import { candidateIdOf, getCandidate } from "../candidates/read";
import { type ModelAction, type StartingStage, startingStageSchema, total } from "../rules";
import { budgetSpent, modelActionFor } from "../rules/next";
import { findVerification, findVersion, findVersionByPrefix } from "../versions/evidence";
import { recordVersion } from "../versions/record";
import type { RoundView, TimelineView } from "../views/candidates";
import {
  type Attempt,
  attemptsAt,
  draftOf,
  type Round,
  recordAttempt,
  roundsOf,
  runningMs,
  type Work,
  workOn,
} from "./record";

export function newestAttempt(context: Context, candidateId: string): Attempt {
  const attempt = attemptsAt(context, candidateId).at(-1);
  if (!attempt) throw new Refusal("conflict", `${candidateId} has not been fetched yet.`);
  return attempt;
}

/** The rounds since the fix was last fetched and given to the rules, which are the ones that build on each other. */
export function roundsSinceStart(context: Context, candidateId: string): Round[] {
  const all = attemptsAt(context, candidateId);
  const start = all.findLastIndex(({ stage }) => stage === "start");
  return all.slice(Math.max(start, 0)).flatMap((attempt) => roundsOf(context, attempt));
}

function logsOf(context: Context, { end }: Round): { title: string; blob: string }[] {
  if (end?.log_blob) {
    return [{ title: end.outcome === "smoke_failed" ? "the run with the fix" : "the build", blob: end.log_blob }];
  }
  if (!end?.verification_id) return [];
  const { runs } = findVerification(context, end.verification_id);
  return (["before", "after"] as const).flatMap((side) =>
    runs[side].slice(-1).map(({ log_blob }) => ({ title: `the run ${side} the fix`, blob: log_blob })),
  );
}

function rejectedTest({ blobs }: Context, round: Round | undefined): TestFile | null {
  const [path, blob] = Object.entries(round?.files ?? {}).find(([name]) => name !== "Dockerfile") ?? [];
  return round?.end?.outcome === "test_rejected" && path && blob ? { path, content: blobs.readText(blob) } : null;
}

export interface Story {
  action: ModelAction;
  /** The newest, or null while there is no test. */
  draft: VersionDraft | null;
  /** A test of the model's that was rejected since. */
  rejected: TestFile | null;
  /** A line for each round so far. */
  rounds: string[];
  logs: { title: string; blob: string }[];
}

const MOST_ROUNDS_TOLD = 10;

/** What the model is to do next for a candidate, and what it is told of the rounds before. */
export function storySoFar(context: Context, attempt: Attempt): Story {
  const all = roundsSinceStart(context, attempt.candidate_id);
  const last = all.at(-1);
  const lastRun = all.findLast(({ draft_blob }) => draft_blob) ?? null;
  const draft = draftOf(context, lastRun);
  const followsOn =
    last?.end &&
    last.attempt_id === attempt.id &&
    modelActionFor({ action: last.action, outcome: last.end.outcome, draft, ran: last === lastRun });
  return {
    action: followsOn || (attempt.stage === "environment" ? "repair_environment" : "write_test"),
    draft,
    rejected: rejectedTest(context, last),
    rounds: all
      .map(
        ({ action, note, end }, index) =>
          `${index + 1}. ${action}: ${note} → ${end?.outcome ?? "not run"}: ${end?.reason ?? ""}`,
      )
      .slice(-MOST_ROUNDS_TOLD),
    logs: lastRun ? logsOf(context, lastRun) : [],
  };
}

export const retrySchema = z.object({
  id: z.string(),
  stage: startingStageSchema,
  hint: z.string().trim().max(4000).optional().describe("Advice that the model gets in each round of this attempt"),
  version: z.string().optional().describe("With verify: an earlier version of this candidate, to make current again"),
});

const NOTHING_USED = { rounds: 0, minutes: 0, tokens: 0, usd: 0 };

function whyNoModel(context: Context, { origin }: CandidateView): string | null {
  if (origin === "starter") return "The starter set is reproduced by rules alone.";
  return context.config.connections.hasModel() ? budgetSpent(NOTHING_USED, context.config.repair) : NO_MODEL;
}

function whyKept(context: Context, { version }: CandidateView): string | null {
  const parts = version ? editedCode(findVersion(context, version).content) : [];
  if (parts.length === 0) return null;
  return `That would replace the ${listParts(parts)} that a curator edited. Restore a version from before the edit first.`;
}

/** For each stage, why the candidate can't be retried from there, and why a hint would go unread. */
function obstaclesToRetry(context: Context, candidate: CandidateView): Record<StartingStage | "hint", string | null> {
  const rounds = roundsSinceStart(context, candidate.id);
  const underWay = isOpen(candidate.job?.state) ? "It is still under way." : null;
  const hint = whyNoModel(context, candidate);
  const noEnvironment = rounds.some(({ draft_blob }) => draft_blob) ? null : "It has no environment yet.";
  const isLocal = context.config.sandbox === "local";
  const kept = whyKept(context, candidate);
  return {
    hint,
    start: underWay ?? kept,
    environment: underWay ?? kept ?? hint ?? noEnvironment ?? (isLocal ? NEEDS_A_CONTAINER : null),
    test: underWay ?? kept ?? hint ?? (rounds.length > 0 ? null : "Its fix has not been fetched yet."),
    verify: underWay ?? (candidate.version ? null : "It has no version to verify yet."),
  };
}

function restoreVersion(context: Context, candidateId: string, stage: StartingStage, name: string): void {
  const { candidate_id, content, workspace_blob } = findVersionByPrefix(context, name);
  if (stage !== "verify" || candidate_id !== candidateId) {
    throw new Refusal("bad_input", `That version is restored by retrying ${candidate_id} from "verify".`);
  }
  recordVersion(context, candidateId, content, workspace_blob, { kind: "restore" });
}

/** Begins a new attempt, with a whole budget. */
export function retryCandidate(context: Context, input: z.infer<typeof retrySchema>): CandidateView {
  authorise(context, "curator");
  const { stage, hint } = input;
  return atomically(context, () => {
    const candidate = getCandidate(context, candidateIdOf(context, input.id));
    const { id, title } = candidate;
    const obstacles = obstaclesToRetry(context, candidate);
    if (obstacles[stage]) throw new Refusal("conflict", `${id} can't be retried from "${stage}". ${obstacles[stage]}`);
    const unread = stage === "verify" ? "Verifying again revises nothing." : obstacles.hint;
    if (hint && unread) throw new Refusal("bad_input", `No model would read the hint. ${unread}`);

    if (input.version) restoreVersion(context, id, stage, input.version);
    const { version } = findCandidate(context, id);
    const job = { batch: BATCH.candidate(id), title };
    if (stage === "start") reproduceCandidate(context, id);
    else if (stage === "verify") enqueue(context, { ...job, kind: "verify", subject: version as string });
    else enqueue(context, { ...job, kind: "revise", subject: id });
    const first_job_id = newestJobIn(context, job.batch)?.id ?? 0;
    recordAttempt(context, { candidate_id: id, stage, hint: hint || null, asked_by: context.actor, first_job_id });
    audit(context, "candidate.retry", id, { stage, hint, version: input.version });
    return getCandidate(context, id);
  });
}

function between({ jobs, calls }: Work, firstJob: number, lastJob: number): Work {
  const isIn = (id: number): boolean => id >= firstJob && id <= lastJob;
  return { jobs: jobs.filter(({ id }) => isIn(id)), calls: calls.filter(({ job_id }) => isIn(job_id)) };
}

function viewRound(context: Context, round: Round, { jobs, calls }: Work): RoundView {
  const { end } = round;
  return {
    ...pick(round, "id", "action", "note", "borrowed_from", "changes_blob"),
    outcome: end?.outcome ?? null,
    reason: end?.reason ?? null,
    stopped: end?.stopped ?? null,
    instance_id: draftOf(context, round)?.content.instance_id ?? null,
    verification_id: end?.verification_id ?? null,
    logs: logsOf(context, round),
    jobs: jobs.map(({ id, kind }) => ({ id, kind, label: stageOf(context, kind).label })),
    calls: calls.map((call) => ({ id: call.id, model: call.model })),
    ...total(calls),
    duration_ms: runningMs(jobs),
  };
}

/** Every attempt at a candidate, oldest first. A round's jobs are those since the round before it ended. */
export function getTimeline(context: Context, id: string): TimelineView {
  authorise(context, "curator");
  const candidate = getCandidate(context, candidateIdOf(context, id));
  const attempts = attemptsAt(context, candidate.id);
  const all = workOn(context, candidate.id);
  return {
    attempts: attempts.map((attempt, index) => {
      const { id, stage, hint, asked_by, created_at, first_job_id } = attempt;
      const work = between(all, first_job_id, (attempts[index + 1]?.first_job_id ?? Infinity) - 1);
      const rounds = roundsOf(context, attempt).map((round, at, each) =>
        viewRound(context, round, between(work, (each[at - 1]?.end?.job_id ?? 0) + 1, round.end?.job_id ?? Infinity)),
      );
      return { id, stage, hint, asked_by, created_at, rounds, ...total(work.calls), duration_ms: runningMs(work.jobs) };
    }),
    is_active: isOpen(candidate.job?.state),
    obstacles: obstaclesToRetry(context, candidate),
  };
}
