import { and, count, eq, inArray, max, not, or, type SQL } from "drizzle-orm";
import { jobs } from "../../../db/schema";
import type { Context } from "../context";
import { isAhead } from "../deadlines";
import { jobCapReached, whyModelWaits } from "../models/ledger";
import { LONGEST_PAUSE_MS } from "../rules/retry-after";
import type { PauseView } from "../views/jobs";
import { reservation, tryAtOnce } from "./enqueue";

const pausedIn = (batches?: readonly string[]): SQL | undefined =>
  and(eq(jobs.state, "paused"), batches && inArray(jobs.batch, [...batches]));

/** Queues each paused job that could go on with this process's settings. A command's batches wait out no limit. */
export function resumeJobs(context: Context, batches?: readonly string[]): void {
  const { db } = context;
  const isPaused = pausedIn(batches);
  if (!db.select({ id: jobs.id }).from(jobs).where(isPaused).limit(1).get()) return;

  if (batches) tryAtOnce(context, isPaused);
  const mayCallModel = whyModelWaits(context) === null;
  const capped = mayCallModel
    ? db
        .select({ id: jobs.id })
        .from(jobs)
        .where(and(isPaused, eq(jobs.cause, "job_cap")))
        .all()
    : [];
  const mayGoOn = or(
    and(eq(jobs.cause, "rate_limit"), not(isAhead(jobs.run_after, LONGEST_PAUSE_MS))),
    mayCallModel ? inArray(jobs.cause, ["no_model", "day_cap"]) : undefined,
    inArray(
      jobs.id,
      capped.map(({ id }) => id).filter((id) => !jobCapReached(context, id)),
    ),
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
