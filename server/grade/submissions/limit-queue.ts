import { sql } from "drizzle-orm";
import { LIMITS, plural, Throttled } from "../../engine/base";
import { type Context, isCurator, PRIORITY } from "../../platform";

const RETRY_SECONDS = 60;
const MOST = { single: LIMITS.queuedTries, submission: LIMITS.queuedPredictions };

/** Call it in the transaction that queues them. With nothing waiting, an upload of any size is taken. */
export function limitQueue(context: Context, sort: keyof typeof MOST, adding: number): void {
  if (isCurator(context)) return;
  const { waiting } = context.db.get<{ waiting: number }>(sql`
    select count(*) as waiting from jobs cross join predictions on predictions.id = cast(jobs.subject as integer)
    where jobs.state in ('queued', 'running') and jobs.priority = ${PRIORITY[sort]} and +jobs.kind = 'evaluate'
      and predictions.account_id = ${context.caller.account_id}`);
  if (waiting === 0 || waiting + adding <= MOST[sort]) return;
  throw new Throttled(
    RETRY_SECONDS,
    `You have ${plural(waiting, "prediction")} waiting to be graded, and the limit is ${MOST[sort].toLocaleString("en")}. ` +
      "Send this again once some have finished. Nothing was stored.",
  );
}
