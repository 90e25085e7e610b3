import { and, between, desc, eq, inArray, not, type SQL, sql } from "drizzle-orm";
import { countRows } from "../../../db/rows";
import { candidates, jobs, reports } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import {
  atomically,
  audit,
  authorise,
  BATCH,
  type Context,
  enqueue,
  findJob,
  isOpenJob,
  whyModelWaits,
} from "../../platform";
import { findCandidate, findReportRow, readReport } from "../reports/store";
import { hasText } from "../rules/report";
import { isDueForJudge, newestJudgeJobId, profilesOf } from "../triage/profiles";
import type { JudgingView } from "../views/triage";

/** Fed a few at a time, so that a dead endpoint or a spent cap stops few. */
const FED_AT_ONCE = 8;
const REST_AFTER_TROUBLE_MS = 10 * 60_000;
const ENDPOINT_TROUBLE = ["model_down", "refused"] as const;

export function dueIds({ db }: Context, condition?: SQL, limit = -1): string[] {
  return db
    .select({ id: reports.candidate_id })
    .from(reports)
    .innerJoin(candidates, eq(candidates.id, reports.candidate_id))
    .leftJoin(jobs, eq(jobs.id, newestJudgeJobId))
    .where(and(isDueForJudge, condition))
    .orderBy(reports.id)
    .limit(limit)
    .all()
    .map(({ id }) => id);
}

function enqueueJudging(context: Context, id: string): void {
  const { title } = findCandidate(context, id);
  enqueue(context, { kind: "judge", subject: id, batch: BATCH.judge(id), title });
}

/** Queues these candidates for the judge, or with none named every one that is due. Gives their ids. */
export function queueJudging(context: Context, named: readonly string[]): string[] {
  authorise(context, "curator");
  return atomically(context, () => {
    const rows = named.map((id) => findReportRow(context, id));
    const blank = rows.find((row) => !hasText(readReport(context, row)));
    if (blank) {
      throw new Refusal(
        "conflict",
        `${blank.candidate_id} has no text to judge yet. Discovery fetches it from GitHub.`,
      );
    }
    const ids = named.length > 0 ? [...new Set(rows.map((row) => row.candidate_id))] : dueIds(context);
    for (const id of ids) enqueueJudging(context, id);
    audit(context, "judge.queue", ids.length);
    return ids;
  });
}

/** A job that ended in the future did so before the clock was set back. */
function hasJustEnded(): SQL {
  const now = Date.now();
  return between(jobs.finished_at, new Date(now - REST_AFTER_TROUBLE_MS).toISOString(), new Date(now).toISOString());
}

/** No model, no budget, or an endpoint that has just failed several candidates in a row. */
function whyJudgeWaits(context: Context): JudgingView["waits_for"] {
  const pause = whyModelWaits(context);
  if (pause) return { cause: pause.why, reason: pause.message };
  const latest = context.db
    .select({ cause: jobs.cause, error: jobs.error })
    .from(jobs)
    .where(and(eq(jobs.kind, "judge"), hasJustEnded()))
    .orderBy(desc(jobs.finished_at))
    .limit(FED_AT_ONCE)
    .all();
  const failures = latest.filter(({ cause }) => ENDPOINT_TROUBLE.some((trouble) => trouble === cause));
  if (failures.length < FED_AT_ONCE) return null;
  return {
    cause: failures[0]?.cause ?? "model_down",
    reason: `${failures[0]?.error} It is tried again in ten minutes.`,
  };
}

/** Keeps the judge busy. A reply that was unusable is not paid for again unless a curator asks. */
export function feedJudge(context: Context, remoteSlots = 0): void {
  // A job that has spent its own cap holds up no other.
  const isFed = and(eq(jobs.kind, "judge"), isOpenJob, sql`${jobs.cause} is not 'job_cap'`);
  const room = FED_AT_ONCE + 2 * remoteSlots - countRows(context.db, jobs, isFed);
  if (room <= 0 || dueIds(context, undefined, 1).length === 0 || whyJudgeWaits(context)) return;

  const isEndpointTrouble = and(eq(jobs.state, "failed"), inArray(jobs.cause, ENDPOINT_TROUBLE));
  const isUntried = sql`(${jobs.id} is null or ${jobs.state} = 'done')`;
  // A bug that is being fetched has its patch in a moment.
  const isFetched = sql`not exists (
    select 1 from jobs own where own.batch = 'candidate:' || ${reports.candidate_id}
      and own.kind in ('trace', 'assemble') and own.state in ('queued', 'running'))`;
  const fresh = dueIds(context, and(isUntried, isFetched), room);
  const again = dueIds(context, and(isEndpointTrouble, not(hasJustEnded())), room - fresh.length);
  for (const id of [...fresh, ...again]) enqueueJudging(context, id);
}

export function getJudging(context: Context): JudgingView {
  authorise(context, "curator");
  const { index, failedJobs } = profilesOf(context);
  const job_id = [...failedJobs.values()].reduce((a, b) => Math.max(a, b), 0);
  return {
    waiting: index.count(({ judging }) => judging === "waiting"),
    waits_for: whyJudgeWaits(context),
    failed: failedJobs.size,
    last_failure: job_id ? { job_id, reason: findJob(context, job_id).error ?? "" } : null,
  };
}
