import { and, eq, gt, gte, inArray, lt, not, or, type SQL, sql } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { jobs } from "../../../db/schema";
import { LONGEST_WAIT_FOR_ROOM_MS, steadyNow } from "../../engine/base";
import type { Context } from "../context";
import { isAhead } from "../deadlines";
import { LEASE_MS, PRIORITY } from "../jobs/enqueue";
import { isLeased } from "../jobs/hold";
import { firstJobs, isActiveJob, isInBatches, type Job } from "../jobs/read";
import type { LogFields } from "../logger";
import { type JobKind, MAX_ATTEMPTS } from "../rules/states";

/** While submissions fill the queue, one turn in so many goes to less urgent work. */
const GIVE_WAY_EVERY = 4;

export interface Wish {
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
