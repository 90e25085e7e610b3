import { and, eq, gte, inArray, lt, lte, or, type SQL, sql } from "drizzle-orm";
import { jobs } from "../../db/schema";
import { type Cause, CouldNotRun, isTransient, type Paused } from "../domain/errors";
import { type JobKind, MAX_ATTEMPTS } from "../domain/states";
import { atomically, type Context } from "../services/context";
import { LEASE_MS } from "../services/jobs/enqueue";
import { isActiveJob, type Job } from "../services/jobs/read";

const FIRST_RETRY_MS = 2000;

/** These all draw on GitHub's one budget of requests. */
const SHARE_A_LIMIT: readonly JobKind[] = ["screen", "scan", "trace"];

const timestamp = (): string => new Date().toISOString();

/** True only while this very attempt still holds the job, so a worker that lost its lease can change nothing. */
function isHeld(job: Job): SQL | undefined {
  const sameAttempt = and(eq(jobs.lease_owner, job.lease_owner ?? ""), eq(jobs.attempts, job.attempts));
  return and(eq(jobs.id, job.id), eq(jobs.state, "running"), sameAttempt);
}

function updateHeld({ db }: Context, job: Job, changes: Partial<Job>): boolean {
  return db.update(jobs).set(changes).where(isHeld(job)).run().changes === 1;
}

/** Takes the next job that is free, reserved for this worker, or left by a worker that died. */
export function claimJob(
  { db }: Context,
  workerId: string,
  batches?: readonly string[],
  now = Date.now(),
): Job | undefined {
  const isAbandoned = lt(jobs.lease_until, now);
  db.update(jobs)
    .set({
      state: "failed",
      cause: "interrupted",
      error: `Its worker died during each of ${MAX_ATTEMPTS} attempts.`,
      finished_at: timestamp(),
    })
    .where(and(eq(jobs.state, "running"), isAbandoned, gte(jobs.attempts, MAX_ATTEMPTS)))
    .run();

  const isReservedHere = and(eq(jobs.state, "queued"), eq(jobs.lease_owner, workerId));
  const isClaimable = and(
    isActiveJob,
    lte(jobs.run_after, now),
    or(isAbandoned, isReservedHere),
    batches && inArray(jobs.batch, [...batches]),
  );
  const next = db.select({ id: jobs.id }).from(jobs).where(isClaimable).orderBy(jobs.priority, jobs.id).limit(1);
  return db
    .update(jobs)
    .set({
      state: "running",
      attempts: sql`${jobs.attempts} + 1`,
      lease_owner: workerId,
      lease_until: now + LEASE_MS,
      step: null,
      progress: 0,
      started_at: timestamp(),
    })
    .where(inArray(jobs.id, next))
    .returning()
    .get();
}

/** Extends every lease and reservation of a worker, and gives the ids of the jobs that it still holds. */
export function renewLeases({ db }: Context, workerId: string): Set<number> {
  const renewed = db
    .update(jobs)
    .set({ lease_until: Date.now() + LEASE_MS })
    .where(and(isActiveJob, eq(jobs.lease_owner, workerId)))
    .returning({ id: jobs.id })
    .all();
  return new Set(renewed.map((job) => job.id));
}

export function reportStep(context: Context, job: Job, step: string, progress: number): void {
  updateHeld(context, job, { step, progress });
}

/** Stores the result and ends the job in one transaction, or does neither. */
export function completeJob(context: Context, job: Job, commit: () => unknown): boolean {
  return atomically(context, () => {
    const done = {
      state: "done",
      step: null,
      progress: 1,
      cause: null,
      error: null,
      finished_at: timestamp(),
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
    run_after: Date.now() + FIRST_RETRY_MS * 2 ** (job.attempts - 1),
    ...(context.reserveFor === null && { lease_owner: null, lease_until: 0 }),
  };
  const willRetry = isTransient(cause) && job.attempts < MAX_ATTEMPTS;
  updateHeld(context, job, {
    cause,
    error,
    step: null,
    ...(willRetry ? again : { state: "failed", finished_at: timestamp() }),
  });
}

/** Sets a job aside until its cause has passed. The attempt is not counted. */
export function pauseJob(context: Context, job: Job, { why, message, until }: Paused): void {
  const unheld = { lease_owner: null, lease_until: 0, attempts: job.attempts - 1, step: null, progress: 0 };
  const pause = { state: "paused", cause: why, error: message, run_after: until } as const;
  updateHeld(context, job, { ...unheld, ...pause });
  if (why !== "rate_limit" || !SHARE_A_LIMIT.includes(job.kind)) return;
  const wouldMeetIt = and(eq(jobs.state, "queued"), inArray(jobs.kind, SHARE_A_LIMIT));
  context.db
    .update(jobs)
    .set({ ...pause, lease_owner: null, lease_until: 0 })
    .where(wouldMeetIt)
    .run();
}

/** Hands back all that a stopping worker holds. An attempt that was cut short this way is not counted. */
export function releaseLeases({ db }: Context, workerId: string): void {
  db.update(jobs)
    .set({
      state: "queued",
      attempts: sql`${jobs.attempts} - (${jobs.state} = 'running')`,
      lease_owner: null,
      lease_until: 0,
      step: null,
      progress: 0,
    })
    .where(and(isActiveJob, eq(jobs.lease_owner, workerId)))
    .run();
}
