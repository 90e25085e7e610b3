import { count, eq, gt, inArray, min, sql } from "drizzle-orm";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Database } from "../../../db/open";
import { candidates, deliveries, instances, jobs, modelCalls, releases, workers } from "../../../db/schema";
import { authorise, type Context, isLiveWorker, type Ports, type Reading, usableWorkers } from "../../platform";
import { type JobKind, jobStateSchema } from "../../platform/rules";
import { openErrata } from "../../release";

/** Jobs and model calls are only ever added, so each reading sums just those since the last. */
interface Totals {
  lastJob: number;
  jobs: Map<JobKind, number>;
  lastCall: number;
  model: Reading["model"];
}

const TOTALS = new WeakMap<Database, Totals>();

function currentTotals(db: Database): Totals {
  const totals = TOTALS.get(db) ?? { lastJob: 0, jobs: new Map(), lastCall: 0, model: { calls: 0, tokens: 0, usd: 0 } };
  TOTALS.set(db, totals);
  const added = { rows: count(), last: sql<number>`max(id)` };

  const newJobs = db
    .select({ ...added, kind: jobs.kind })
    .from(jobs)
    .where(gt(jobs.id, totals.lastJob))
    // The plus keeps SQLite from walking all of an index by kind.
    .groupBy(sql`+kind`);
  for (const { kind, rows, last } of newJobs.all()) {
    totals.jobs.set(kind, (totals.jobs.get(kind) ?? 0) + rows);
    totals.lastJob = Math.max(totals.lastJob, last);
  }

  const newCalls = db
    .select({ ...added, tokens: sql<number>`total(counted_tokens)`, usd: sql<number>`total(counted_usd)` })
    .from(modelCalls)
    .where(gt(modelCalls.id, totals.lastCall))
    .get();
  if (newCalls?.rows) {
    const { calls, tokens, usd } = totals.model;
    totals.model = { calls: calls + newCalls.rows, tokens: tokens + newCalls.tokens, usd: usd + newCalls.usd };
    totals.lastCall = newCalls.last;
  }
  return totals;
}

function readJobs({ db, stages }: Context, totals: Totals): Pick<Reading, "jobs" | "oldestQueuedSeconds"> {
  const notDone = db
    .select({ state: jobs.state, kind: jobs.kind, count: count(), first: sql<number>`min(id)` })
    .from(jobs)
    .where(sql`state <> 'done'`)
    .groupBy(jobs.state, jobs.kind)
    .all();
  const firstQueued = notDone.filter(({ state }) => state === "queued").map(({ first }) => first);
  const oldest = db
    .select({ at: min(jobs.created_at) })
    .from(jobs)
    .where(inArray(jobs.id, firstQueued))
    .get()?.at;
  return {
    oldestQueuedSeconds: oldest ? Math.max(Date.now() - Date.parse(oldest), 0) / 1000 : 0,
    // Every pair is given, as an alert can't compare a series that is missing.
    jobs: stages.flatMap(({ kind }) => {
      const own = notDone.filter((each) => each.kind === kind);
      const done = own.reduce((rest, each) => rest - each.count, totals.jobs.get(kind) ?? 0);
      return jobStateSchema.options.map((state) => ({
        kind,
        state,
        count: state === "done" ? done : (own.find((each) => each.state === state)?.count ?? 0),
      }));
    }),
  };
}

function takeReading(context: Context): Reading {
  const { db } = context;
  const rowsOf = (table: SQLiteTable, condition?: ReturnType<typeof eq>): number =>
    db.select({ rows: count() }).from(table).where(condition).get()?.rows ?? 0;
  const totals = currentTotals(db);
  return {
    ...readJobs(context, totals),
    workers: {
      local: rowsOf(workers, isLiveWorker()),
      remote: usableWorkers(context).length,
    },
    candidates: rowsOf(candidates),
    instances: rowsOf(instances),
    releases: rowsOf(releases),
    openErrata: openErrata(context).length,
    model: totals.model,
    deliveries: {
      waiting: rowsOf(deliveries, eq(deliveries.state, "waiting")),
      failed: rowsOf(deliveries, eq(deliveries.state, "failed")),
    },
  };
}

export function renderMetrics(context: Context, { metrics }: Ports): Promise<string> {
  authorise(context, "curator");
  // One snapshot, so that the totals agree with what is taken from them. It takes no write lock.
  return metrics.render(context.db.$client.transaction(() => takeReading(context)).deferred());
}
