import { and, eq, gt, gte, inArray, lt, not, or, type SQL, sql } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { jobs } from "../../../db/schema";
import {
  type Cause,
  CouldNotRun,
  isTransient,
  LONGEST_WAIT_FOR_ROOM_MS,
  type Paused,
  steadyNow,
  wallTimeOf,
} from "../../engine/base";
import { atomically, type Context, isAhead } from "../context";
import { appendToLog, isLeased, LEASE_MS, PRIORITY, updateHeld } from "../jobs/queue";
import { firstJobs, isActiveJob, isInBatches, type Job } from "../jobs/read";
import { commitJob, stageOf } from "../jobs/stage";
import type { LogFields } from "../logger";
import { endOfError, isLocked, type JobEnd, type JobKind, MAX_ATTEMPTS } from "../rules";

/** While submissions fill the queue, one turn in so many goes to less urgent work. */
const GIVE_WAY_EVERY = 4;

interface Wish {
  batches?: readonly string[];
  kinds?: readonly JobKind[];
  /** How many jobs the asker has started so far. */
  started?: number;
  /** On the steady clock. */
  now?: number;
}

function canBeTaken(workerId: string, { batches, kinds, now = steadyNow() }: Wish): SQL | undefined {
  return and(
    isInBatches(batches),
    kinds && inArray(jobs.kind, [...kinds]),
    not(isAhead(jobs.run_after, LONGEST_WAIT_FOR_ROOM_MS, now)),
    or(not(isLeased(now)), and(eq(jobs.state, "queued"), eq(jobs.lease_owner, workerId))),
  );
}

const fieldsOfLost = ({ id, kind, attempts, worker }: Job): LogFields => ({ job: id, kind, attempt: attempts, worker });

function giveUpOnDeadly({ db, log }: Context, now: number): void {
  const isDeadly = and(eq(jobs.state, "running"), not(isLeased(now)), gte(jobs.attempts, MAX_ATTEMPTS));
  // Looked for first, so that an idle worker doesn't take the write lock at every poll.
  if (!hasRow(db, jobs, isDeadly)) return;
  const error = `Its worker died during each of ${MAX_ATTEMPTS} attempts.`;
  const failed = db
    .update(jobs)
    .set({ state: "failed", cause: "interrupted", error, finished_at: new Date().toISOString() })
    .where(isDeadly)
    .returning()
    .all();
  for (const job of failed) log.warn(fieldsOfLost(job), "An attempt was lost, and it was the job's last");
}

/** The equally urgent jobs that are next: those left by a worker that died, else free ones and this worker's own. */
export function nextJobs(context: Context, workerId: string, wish: Wish, most: number): Job[] {
  giveUpOnDeadly(context, wish.now ?? steadyNow());
  const first = (state: "running" | "queued", condition?: SQL): Job[] => {
    const found = firstJobs(context, and(eq(jobs.state, state), condition, canBeTaken(workerId, wish)), most);
    return found.filter(({ priority }) => priority === found[0]?.priority);
  };
  const abandoned = first("running", lt(jobs.attempts, MAX_ATTEMPTS));
  if (abandoned.length > 0) return abandoned;

  const queued = first("queued");
  const priority = queued[0]?.priority;
  const start = (wish.started ?? 0) + 1;
  if ((priority !== PRIORITY.submission && priority !== PRIORITY.carried) || start % GIVE_WAY_EVERY > 0) return queued;
  // Carried submissions can fill the queue too, so every other time they are passed as well.
  const others = [start % (2 * GIVE_WAY_EVERY) === 0 ? PRIORITY.carried : priority, priority]
    .map((passed) => first("queued", gt(jobs.priority, passed)))
    .find(({ length }) => length > 0);
  return others ?? queued;
}

/** One conditional statement, which gives nothing if another worker was quicker. `name` is a remote worker's. */
export function takeJob(
  { db, log }: Context,
  job: Job,
  worker: { id: string; name?: string },
  now = steadyNow(),
): Job | undefined {
  const { id, attempts } = job;
  const taken = db
    .update(jobs)
    .set({
      state: "running",
      attempts: sql`${jobs.attempts} + 1`,
      lease_owner: worker.id,
      lease_until: now + LEASE_MS,
      worker: worker.name ?? null,
      step: null,
      progress: 0,
      started_at: new Date().toISOString(),
      started_steady: now,
    })
    .where(and(eq(jobs.id, id), eq(jobs.attempts, attempts), isActiveJob, canBeTaken(worker.id, { now })))
    .returning()
    .get();
  if (taken && job.state === "running") log.warn(fieldsOfLost(job), "An attempt was lost");
  return taken;
}

export function takeNextJob(context: Context, workerId: string, wish: Wish = {}): Job | undefined {
  for (;;) {
    const [next] = nextJobs(context, workerId, wish, 1);
    const job = next && takeJob(context, next, { id: workerId }, wish.now);
    if (job || !next) return job;
  }
}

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

/** The other jobs that would pause for the same cause, if they were tried. */
function wouldMeetIt(context: Context, job: Job, why: Paused["why"]): SQL | undefined {
  const { limit, needs } = stageOf(context, job.kind);
  if (why === "rate_limit" && limit === "github") {
    const sharing = context.stages.filter((stage) => stage.limit === "github").map(({ kind }) => kind);
    return inArray(jobs.kind, sharing);
  }
  if (why !== "provider") return undefined;
  // Each run has a model of its own, and most jobs that need a sandbox get by without one.
  if (limit === "own") return and(eq(jobs.kind, job.kind), eq(jobs.batch, job.batch));
  return needs.includes("sandbox") ? undefined : eq(jobs.kind, job.kind);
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
  const alike = wouldMeetIt(context, job, why);
  if (!alike) return;
  context.db
    .update(jobs)
    .set({ ...pause, lease_owner: null, lease_until: 0 })
    .where(and(eq(jobs.state, "queued"), alike))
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
