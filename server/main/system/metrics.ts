import { statfsSync, statSync } from "node:fs";
import { count, eq, gt, inArray, min, sql } from "drizzle-orm";
import type Client from "prom-client";
import { type Database, databaseIn } from "../../../db/open";
import { countRows } from "../../../db/rows";
import { candidates, deliveries, instances, jobs, modelCalls, releases, workers } from "../../../db/schema";
import { authorise, type Context, isLiveWorker, usableWorkers } from "../../platform";
import { type JobKind, jobStateSchema } from "../../platform/rules";
import { openErrata } from "../../release";

/** Jobs and model calls are only ever added, so each reading sums just those since the last. */
interface Totals {
  lastJob: number;
  jobs: Map<JobKind, number>;
  lastCall: number;
  model: { calls: number; tokens: number; usd: number };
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

type Sample = [labels: Record<string, string>, value: number];

function readJobs({ db, stages }: Context, totals: Totals): { samples: Sample[]; oldestQueuedSeconds: number } {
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
    samples: stages.flatMap(({ kind }) => {
      const own = notDone.filter((each) => each.kind === kind);
      const done = own.reduce((rest, each) => rest - each.count, totals.jobs.get(kind) ?? 0);
      return jobStateSchema.options.map(
        (state): Sample => [
          { kind, state },
          state === "done" ? done : (own.find((each) => each.state === state)?.count ?? 0),
        ],
      );
    }),
  };
}

const BUCKET_SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];
/** Gauges with a counter's name, which promtool refuses. Each has a twin without the suffix. */
const MISNAMED = ["handles", "requests", "resources"].map((what) => `nodejs_active_${what}_total`);

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

const by = (label: string, values: Record<string, number>): Sample[] =>
  Object.entries(values).map(([name, value]) => [{ [label]: name }, value]);

function takeReading({ Registry, Gauge, Counter }: typeof Client, context: Context): Client.Registry {
  const { db, config } = context;
  const registry = new Registry();
  function add(name: string, help: string, given: number | Sample[]): void {
    const samples: Sample[] = typeof given === "number" ? [[{}, given]] : given;
    const labelNames = Object.keys(samples[0]?.[0] ?? {});
    const options = { name: `bugsmith_${name}`, help, labelNames, registers: [registry] };
    const metric = name.endsWith("_total") ? new Counter(options) : new Gauge(options);
    for (const [labels, value] of samples) metric.inc(labels, value);
  }
  const totals = currentTotals(db);
  const { samples, oldestQueuedSeconds } = readJobs(context, totals);
  const live = { local: countRows(db, workers, isLiveWorker()), remote: usableWorkers(context).length };
  const undelivered = {
    waiting: countRows(db, deliveries, eq(deliveries.state, "waiting")),
    failed: countRows(db, deliveries, eq(deliveries.state, "failed")),
  };
  const database = databaseIn(config.dataDir);
  const disk = statfsSync(config.dataDir);

  add("jobs", "Jobs by kind and state", samples);
  add("oldest_queued_job_age_seconds", "Age of the oldest queued job, or 0", oldestQueuedSeconds);
  add("workers", "Live workers, beside the data or on other machines", by("place", live));
  add("candidates", "Candidates", countRows(db, candidates));
  add("instances", "Instances", countRows(db, instances));
  add("releases", "Releases", countRows(db, releases));
  add("open_errata", "Errata that are open", openErrata(context).length);
  add("model_calls_total", "Calls to the model", totals.model.calls);
  add("model_tokens_total", "Tokens that count against the caps", totals.model.tokens);
  add("model_cost_dollars_total", "US dollars that count against the caps", totals.model.usd);
  add("webhook_deliveries", "Events that the webhook has not accepted", by("state", undelivered));
  add("database_bytes", "Size of the database and its journal", sizeOf(database) + sizeOf(`${database}-wal`));
  add("disk_free_bytes", "Free space on the data folder's disk", disk.bavail * disk.bsize);
  return registry;
}

/** What this process has counted since it started. */
interface Counted {
  client: typeof Client;
  register: Client.Registry;
  requests: Client.Counter;
  durations: Client.Histogram;
}

async function start(): Promise<Counted> {
  const { default: client } = await import("prom-client");
  const register = new client.Registry();
  client.collectDefaultMetrics({ register, eventLoopMonitoringPrecision: 50 });
  for (const name of MISNAMED) register.removeSingleMetric(name);
  const requests = new client.Counter({
    name: "bugsmith_http_requests_total",
    help: "Requests that have ended",
    labelNames: ["method", "route", "status"],
    registers: [register],
  });
  const durations = new client.Histogram({
    name: "bugsmith_http_request_duration_seconds",
    help: "Time from a request's headers to its answer's last byte",
    labelNames: ["method", "route"],
    buckets: BUCKET_SECONDS,
    registers: [register],
  });
  return { client, register, requests, durations };
}

let starting: Promise<Counted> | undefined;

/** It starts at its first use, so that only the server pays for it. */
function counted(): Promise<Counted> {
  starting ??= start();
  return starting;
}

export async function countRequest(method: string, route: string, status: number, seconds: number): Promise<void> {
  const { requests, durations } = await counted();
  requests.inc({ method, route, status });
  durations.observe({ method, route }, seconds);
}

/** Prometheus's text format: the database, the disk, the requests so far and this process. */
export async function renderMetrics(context: Context): Promise<string> {
  authorise(context, "curator");
  const { client, register } = await counted();
  // One snapshot, so that the totals agree with what is taken from them. It takes no write lock.
  const reading = context.db.$client.transaction(() => takeReading(client, context)).deferred();
  return `${await reading.metrics()}\n${await register.metrics()}`;
}
