import { desc, eq, sql } from "drizzle-orm";
import { finderOf } from "../../../db/rows";
import { agentAttempts, agentRuns, jobs, modelCalls } from "../../../db/schema";
import { getSubmission } from "../../grade";
import { authorise, BATCH, type Context, type Job, spentOn, subjectOf } from "../../platform";
import { mergeUsage } from "../../platform/rules";
import { listMembers } from "../../release";
import type { AgentRunSummary, AgentRunView, AttemptView } from "../views/learning";

const RECENT = 30;

export type AgentRun = typeof agentRuns.$inferSelect;
export type AgentAttempt = typeof agentAttempts.$inferSelect;

export type Progress = Pick<AttemptView, "state" | "detail">;

export const findRun = finderOf(agentRuns, "agent run");

/** By instance. */
export function attemptsOf({ db }: Context, runId: number): Map<string, AgentAttempt> {
  const rows = db.select().from(agentAttempts).where(eq(agentAttempts.run_id, runId)).all();
  return new Map(rows.map((attempt) => [attempt.instance_id, attempt]));
}

export function progressOf(job: Job | undefined): Progress {
  if (job?.state === "running") return { state: "running", detail: job.step ?? "Starting" };
  if (job?.state === "queued") return { state: "queued", detail: job.error ?? "Waiting its turn" };
  if (job?.state === "paused" || job?.state === "cancelled") return { state: job.state, detail: job.error ?? "" };
  return { state: "could_not_run", detail: job?.error ?? "It was never queued." };
}

export function stateOf(attempts: readonly Progress[]): Pick<AgentRunSummary, "state" | "reason"> | null {
  const first = (state: AttemptView["state"]): Progress | undefined => attempts.find((each) => each.state === state);
  if (first("running") ?? first("queued")) return { state: "running", reason: null };
  for (const state of ["paused", "could_not_run"] as const) {
    const attempt = first(state);
    if (attempt) return { state, reason: attempt.detail };
  }
  return first("cancelled") ? { state: "stopped", reason: null } : null;
}

function viewRun(context: Context, run: AgentRun): AgentRunView {
  const batch = BATCH.agentRun(run.id);
  const ofBatch = context.db.select().from(jobs).where(eq(jobs.batch, batch)).orderBy(jobs.id).all();
  const newestJobs = new Map(ofBatch.map((job) => [subjectOf(context, "attempt", job.subject).instance_id, job]));
  const made = attemptsOf(context, run.id);
  const submission = run.submission_id === null ? null : getSubmission(context, run.submission_id);
  const results = new Map(submission?.results.map((result) => [result.instance_id, result]));
  const attempts = listMembers(context, run.release, run.split).map(({ instance_id }): AttemptView => {
    const attempt = made.get(instance_id);
    const job = newestJobs.get(instance_id);
    return {
      instance_id,
      ...(attempt ? { state: attempt.ending, detail: attempt.detail } : progressOf(job)),
      usage: mergeUsage(attempt),
      job_id: attempt?.job_id ?? job?.id ?? null,
      prediction_id: results.get(instance_id)?.prediction_id ?? null,
      outcome: results.get(instance_id)?.state ?? null,
    };
  });
  // With every attempt made and no submission, the last job says why the run could not be entered.
  const notEntered = ofBatch.findLast((job) => job.error && job.state === "failed")?.error;
  const notGraded = submission?.results.find(({ state }) => state === "could_not_run")?.reason;
  return {
    ...run,
    ...(stateOf(attempts) ?? {
      state: submission?.state ?? "could_not_run",
      reason: (submission ? notGraded : notEntered) ?? null,
    }),
    agent: run.definition.name,
    model: run.definition.model,
    system: submission?.name ?? run.system,
    private: submission ? submission.visibility === "private" : run.private,
    total: attempts.length,
    attempted: made.size,
    crashed: attempts.filter(({ state }) => state === "crashed").length,
    resolved: submission?.state === "graded" ? submission.resolved : null,
    spent: spentOn(context, sql`${modelCalls.job_id} in (select id from jobs where batch = ${batch})`),
    attempts,
  };
}

export function getAgentRun(context: Context, id: number): AgentRunView {
  authorise(context, "curator");
  return viewRun(context, findRun(context, id));
}

/** The latest, newest first. */
export function listAgentRuns(context: Context): AgentRunSummary[] {
  authorise(context, "curator");
  const runs = context.db.select().from(agentRuns).orderBy(desc(agentRuns.id)).limit(RECENT).all();
  return runs.map((run) => {
    const { attempts: _each, definition: _what, limits: _within, spent: _cost, ...summary } = viewRun(context, run);
    return summary;
  });
}
