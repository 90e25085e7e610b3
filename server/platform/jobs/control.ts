import { and, count, eq, inArray, max, not, or, type SQL, sql } from "drizzle-orm";
import { hasRow, valuesIn } from "../../../db/rows";
import { jobs } from "../../../db/schema";
import { isTimedPause, Refusal, TIMED_PAUSES } from "../../engine/base";
import { atomically, audit, authorise, type Context, isAhead } from "../context";
import { jobCapReached, whyModelWaits } from "../models/ledger";
import { LONGEST_PAUSE_MS } from "../rules/retry-after";
import type { JobView, PauseView } from "../views/work";
import { insertJob, reservation, tryAtOnce } from "./queue";
import { findJob, isInBatches, isOpenJob, type Job, newestJobOn, viewJob } from "./read";
import { subjectOf } from "./stage";

/** Takes the lease away. The worker notices at its next heartbeat, stops the work, and can't commit it. */
export function cancelJob(context: Context, id: number): JobView {
  authorise(context, "curator");
  return atomically(context, () => {
    const job = context.db
      .update(jobs)
      .set({
        state: "cancelled",
        cause: "cancelled",
        error: "Cancelled before it finished.",
        lease_owner: null,
        finished_at: new Date().toISOString(),
      })
      .where(and(eq(jobs.id, id), isOpenJob))
      .returning()
      .get();
    if (!job) throw new Refusal("conflict", `Job ${id} has already ended: it is ${findJob(context, id).state}.`);
    audit(context, "job.cancel", id);
    return viewJob(context, job);
  });
}

/** Each can be retried afterwards, as any cancelled job can. */
export function cancelPausedJobs(context: Context): { cancelled: number } {
  authorise(context, "curator");
  return atomically(context, () => {
    const paused = valuesIn(context.db, jobs.id, pausedIn());
    for (const id of paused) cancelJob(context, id);
    return { cancelled: paused.length };
  });
}

/** Failed or cancelled, and not tried again since. A candidate's jobs are one chain, so any later one stands for it. */
export const isStuck = and(
  inArray(jobs.state, ["failed", "cancelled"]),
  sql`not exists (
    select 1 from jobs later indexed by jobs_by_subject
    where later.kind = ${jobs.kind} and later.subject = ${jobs.subject} and later.batch = ${jobs.batch}
      and later.id > ${jobs.id}
  )`,
  sql`not (${jobs.batch} like 'candidate:%' and exists (
    select 1 from jobs later where later.batch = ${jobs.batch} and later.id > ${jobs.id}
  ))`,
);

/** Queues each stuck job anew, and each that waits out a limit. The old one stays, with its log. */
export function retryStuckJobs(context: Context, filter: Partial<Pick<Job, "id" | "batch" | "cause">>): Job[] {
  const matches = Object.entries(filter).map(([column, value]) =>
    eq(jobs[column as keyof typeof filter], sql`${value}`),
  );
  return atomically(context, () => {
    if (tryAtOnce(context, and(...matches)) > 0) audit(context, "job.retry", filter.id ?? filter.batch ?? "");
    const stuck = context.db
      .select()
      .from(jobs)
      .where(and(isStuck, ...matches))
      .all();
    for (const job of stuck) {
      insertJob(context, job);
      audit(context, "job.retry", job.id);
    }
    return stuck;
  });
}

export function retryJob(context: Context, id: number): JobView {
  authorise(context, "curator");
  const job = findJob(context, id);
  if (retryStuckJobs(context, { id }).length === 0 && !isTimedPause(job)) {
    throw new Refusal("conflict", `Job ${id} needs no retry: it has not failed, or has been tried again since.`);
  }
  return viewJob(context, newestJobOn(context, job.kind, subjectOf(context, job.kind, job.subject)) ?? job);
}

const pausedIn = (batches?: readonly string[]): SQL | undefined => and(eq(jobs.state, "paused"), isInBatches(batches));

/** Queues each paused job that could go on with this process's settings. A command's batches wait out no limit. */
export function resumeJobs(context: Context, batches?: readonly string[]): void {
  const { db } = context;
  const isPaused = pausedIn(batches);
  if (!hasRow(db, jobs, isPaused)) return;

  if (batches) tryAtOnce(context, isPaused);
  const mayCallModel = whyModelWaits(context) === null;
  const capped = mayCallModel ? valuesIn(db, jobs.id, and(isPaused, eq(jobs.cause, "job_cap"))) : [];
  const underCap = capped.filter((id) => !jobCapReached(context, id));
  const mayGoOn = or(
    and(inArray(jobs.cause, TIMED_PAUSES), not(isAhead(jobs.run_after, LONGEST_PAUSE_MS))),
    mayCallModel ? inArray(jobs.cause, ["no_model", "day_cap"]) : undefined,
    inArray(jobs.id, underCap),
  );
  db.update(jobs)
    .set({ state: "queued", cause: null, error: null, run_after: 0, ...reservation(context) })
    .where(and(isPaused, mayGoOn))
    .run();
}

/** What waits, by cause. */
export function listPauses({ db }: Context, batches?: readonly string[]): PauseView[] {
  // With max(), SQLite takes the other columns from the row that has it.
  return db
    .select({ cause: jobs.cause, reason: jobs.error, jobs: count(), job_id: max(jobs.id) })
    .from(jobs)
    .where(pausedIn(batches))
    .groupBy(jobs.cause)
    .all()
    .map((pause) => ({ ...pause, reason: pause.reason ?? "", job_id: pause.job_id ?? 0 }));
}

/** Cancels a batch's open jobs, or those of them that meet the condition. */
export function cancelBatch(context: Context, batch: string, condition?: SQL): void {
  const isChosen = and(eq(jobs.batch, batch), isOpenJob, condition);
  for (const { id } of context.db.select({ id: jobs.id }).from(jobs).where(isChosen).all()) cancelJob(context, id);
}
