import { and, eq, inArray } from "drizzle-orm";
import { jobs } from "../../../db/schema";
import { type Cause, CouldNotRun, isTransient, type Paused, steadyNow, wallTimeOf } from "../../engine/base";
import { atomically, type Context } from "../context";
import { appendToLog, updateHeld } from "../jobs/hold";
import type { Job } from "../jobs/read";
import { commitJob } from "../jobs/stage";
import { MAX_ATTEMPTS } from "../rules/states";
import { endOfError, type JobEnd } from "../rules/workers/protocol";
import { isLocked } from "../rules/write-lock";

const FIRST_RETRY_MS = 2000;

/** The two lie as far apart as the job ran, even if the clock was set in between. */
const timesOf = ({ started_steady }: Job): Pick<Job, "started_at" | "finished_at"> => ({
  started_at: new Date(wallTimeOf(started_steady ?? steadyNow())).toISOString(),
  finished_at: new Date().toISOString(),
});

/** Stores the result and ends the job in one transaction, or does neither. */
export function completeJob(context: Context, job: Job, commit: () => unknown): boolean {
  return atomically(context, () => {
    const done = {
      state: "done",
      step: null,
      progress: 1,
      cause: null,
      error: null,
      ...timesOf(job),
    } as const;
    const held = updateHeld(context, job, done);
    const failure = held && commit();
    if (failure instanceof CouldNotRun) {
      const failed = { state: "failed", cause: failure.why, error: failure.message } as const;
      context.db.update(jobs).set(failed).where(eq(jobs.id, job.id)).run();
    }
    return held;
  });
}

/** Queues another attempt after a pause if the cause may pass, and otherwise ends the job. */
export function failJob(context: Context, job: Job, cause: Cause, error: string): void {
  const again: Partial<Job> = {
    state: "queued",
    progress: 0,
    run_after: steadyNow() + FIRST_RETRY_MS * 2 ** (job.attempts - 1),
    ...(context.reserveFor === null && { lease_owner: null, lease_until: 0 }),
  };
  // Another machine may have what this one lacks.
  const mayPass = isTransient(cause) || (cause === "missing_tool" && job.worker !== null);
  const willRetry = mayPass && job.attempts < MAX_ATTEMPTS;
  updateHeld(context, job, {
    cause,
    error,
    step: null,
    ...(willRetry ? again : { state: "failed", ...timesOf(job) }),
  });
}

/** Sets a job aside until its cause has passed. The attempt is not counted. */
function pauseJob(
  context: Context,
  job: Job,
  { why, message, waitMs }: Pick<Paused, "why" | "message" | "waitMs">,
): void {
  const unheld = { lease_owner: null, lease_until: 0, attempts: job.attempts - 1, step: null, progress: 0 };
  // For room it waits in the queue, so that a submission or a check stays under way, and nothing takes it for ended.
  const state = why === "disk_full" ? "queued" : "paused";
  const pause = { state, cause: why, error: message, run_after: steadyNow() + waitMs } as const;
  updateHeld(context, job, { ...unheld, ...pause });
  const sharing = context.stages.filter(({ limit }) => limit === "github").map(({ kind }) => kind);
  if (why !== "rate_limit" || !sharing.includes(job.kind)) return;
  const wouldMeetIt = and(eq(jobs.state, "queued"), inArray(jobs.kind, sharing));
  context.db
    .update(jobs)
    .set({ ...pause, lease_owner: null, lease_until: 0 })
    .where(wouldMeetIt)
    .run();
}

/** Ends an attempt, wherever it ran. */
export function settle(context: Context, job: Job, outcome: JobEnd): void {
  const { id, kind, attempts: attempt, worker } = job;
  const cause = outcome.ending === "done" ? undefined : outcome.why;
  context.log[outcome.ending === "failed" ? "warn" : "info"](
    { job: id, kind, attempt, worker, ending: outcome.ending, cause },
    "An attempt ended",
  );
  // The lock comes before the log's line, which would otherwise be written once for each try.
  if (outcome.ending === "paused") {
    atomically(context, () => {
      appendToLog(context, job.id, `\nPaused: ${outcome.message}\n`);
      pauseJob(context, job, outcome);
    });
  } else if (outcome.ending === "failed") {
    atomically(context, () => {
      appendToLog(context, job.id, `\nCould not run: ${outcome.stack ?? outcome.message}\n`);
      failJob(context, job, outcome.why, outcome.message);
    });
  } else {
    try {
      completeJob(context, job, () => commitJob(context, job, outcome.output));
    } catch (error) {
      if (isLocked(error)) throw error;
      settle(context, job, endOfError(error));
    }
  }
}
