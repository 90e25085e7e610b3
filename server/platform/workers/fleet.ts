import { and, count, desc, eq, getTableColumns, inArray, min, not, or, type SQL } from "drizzle-orm";
import { valuesIn } from "../../../db/rows";
import { jobs, remoteWorkers, workerImages, workers } from "../../../db/schema";
import { steadyNow, wallTimeOf } from "../../engine/base";
import type { SandboxStatus } from "../../engine/task";
import { authorise, type Context, isRecent } from "../context";
import { isStuck } from "../jobs/control";
import { isLeased, LEASE_MS, renewLeases } from "../jobs/queue";
import { findJob, isOpenJob, newestJobs, viewJob } from "../jobs/read";
import { stageOf } from "../jobs/stage";
import { type JobKind, modelLabel, OFF_REDIS } from "../rules";
import { hasModelOf, kindsForServer, kindsForWorker, runsCode } from "../rules/workers/placement";
import type { FleetView, JobQueueView, WorkerView } from "../views/work";

type RemoteWorker = typeof remoteWorkers.$inferSelect & { running: number };

/** A lost worker stays on the page this long. */
export const REMEMBERED_MS = 60 * 60_000;

/** A worker that has missed a few heartbeats gets nothing new, though it keeps what it has. */
export const ANSWERING_MS = 5000;

export const isLiveWorker = (): SQL => isRecent(workers.seen_at, LEASE_MS);

/** The web process runs no pipeline work, so it learns of the sandbox from the worker. */
export function announceWorker(
  { db }: Context,
  id: string,
  sandbox: SandboxStatus | null,
  reaches_redis: boolean | null = null,
): void {
  const seen = { seen_at: steadyNow(), sandbox, reaches_redis };
  db.insert(workers)
    .values({ id, ...seen })
    .onConflictDoUpdate({ target: workers.id, set: seen })
    .run();
}

export function retireWorker({ db }: Context, id: string): void {
  db.delete(workers)
    .where(or(eq(workers.id, id), not(isLiveWorker())))
    .run();
}

export function findLiveWorker({ db }: Context): typeof workers.$inferSelect | undefined {
  return db.select().from(workers).where(isLiveWorker()).orderBy(desc(workers.seen_at)).get();
}

/** With Redis, tests run only on other machines, and none of those can take one. */
export function awaitsWorkers(worker: typeof workers.$inferSelect | undefined): boolean {
  return worker?.reaches_redis === false || (worker?.reaches_redis === true && worker.sandbox === null);
}

/** A job whose lease has run out takes no slot: it may never have arrived. */
export function workersSeenWithin({ db }: Context, milliseconds: number): RemoteWorker[] {
  return db
    .select({ ...getTableColumns(remoteWorkers), running: count(jobs.id) })
    .from(remoteWorkers)
    .leftJoin(jobs, and(eq(jobs.lease_owner, remoteWorkers.id), eq(jobs.state, "running"), isLeased()))
    .where(isRecent(remoteWorkers.seen_at, milliseconds))
    .groupBy(remoteWorkers.id)
    .orderBy(remoteWorkers.name, remoteWorkers.created_at)
    .all();
}

export const isLost = ({ seen_at }: { seen_at: number }): boolean => seen_at <= steadyNow() - LEASE_MS;

/** While the server was away or out of reach, no worker could renew a lease. */
export function forgiveSilence(context: Context): void {
  for (const { id } of workersSeenWithin(context, REMEMBERED_MS)) renewLeases(context, id);
}

/** Those that could be given a job. */
export function usableWorkers(context: Context): RemoteWorker[] {
  return context.config.redisUrl ? workersSeenWithin(context, LEASE_MS).filter((each) => each.reaches_redis) : [];
}

/** A command must finish its work, so it keeps all that no worker would be given just now. */
export function kindsForCommand(context: Context): JobKind[] {
  const usable = findLiveWorker(context)?.reaches_redis ? usableWorkers(context) : [];
  const taken = usable.flatMap((worker) =>
    kindsForWorker(context.stages, worker, modelLabel(context.config.connections)),
  );
  return context.stages.map(({ kind }) => kind).filter((kind) => !taken.includes(kind));
}

/** The sandbox that code would run in, a container if any worker has one. */
export function sandboxOfFleet(context: Context): SandboxStatus | null {
  const able = usableWorkers(context).flatMap(({ sandbox }) => (sandbox && runsCode(sandbox) ? [sandbox] : []));
  return able.find(({ kind }) => kind !== "local") ?? able[0] ?? null;
}

export function goneWorkers({ db }: Context): string[] {
  return valuesIn(db, remoteWorkers.id, not(isRecent(remoteWorkers.seen_at, REMEMBERED_MS)));
}

export function forgetWorker({ db }: Context, id: string): void {
  db.delete(remoteWorkers).where(eq(remoteWorkers.id, id)).run();
}

export function noteImage({ db }: Context, environment: string, worker: string): void {
  db.insert(workerImages).values({ environment, worker }).onConflictDoNothing().run();
}

export function imageHolders({ db }: Context, environments: string[]): (typeof workerImages.$inferSelect)[] {
  return db.select().from(workerImages).where(inArray(workerImages.environment, environments)).all();
}

const FAILURES_LISTED = 30;

function hindrancesOf(worker: RemoteWorker, serverModel: string | null): string[] {
  const { reaches_redis, sandbox, model } = worker;
  return [
    !reaches_redis && OFF_REDIS,
    sandbox && !runsCode(sandbox) && `It has no container engine, so it runs no tests. ${sandbox.detail}`,
    !hasModelOf(serverModel, worker) &&
      `Its model is ${model ?? "not set"}, and the server's is ${serverModel}. Give it the server's models, or it neither verifies nor runs agents.`,
  ].filter((text) => typeof text === "string");
}

/** A lost worker that was started again under its name is no longer missing. */
function withoutReplaced(all: readonly RemoteWorker[]): RemoteWorker[] {
  const isReplaced = ({ name, seen_at }: RemoteWorker): boolean =>
    isLost({ seen_at }) &&
    all.some((other) => other.name === name && Date.parse(other.created_at) > wallTimeOf(seen_at));
  return all.filter((worker) => !isReplaced(worker));
}

function listWorkers(context: Context): WorkerView[] {
  const { config, db } = context;
  const model = modelLabel(config.connections);
  const own = findLiveWorker(context);
  const rows = [
    ...(own ? [{ ...own, name: null, slots: config.concurrency, model, hindrances: [] }] : []),
    ...withoutReplaced(workersSeenWithin(context, REMEMBERED_MS)).map((each) => ({
      ...each,
      hindrances: hindrancesOf(each, model),
    })),
  ];
  const running = db.select().from(jobs).where(eq(jobs.state, "running")).orderBy(jobs.id).all();
  return rows.map(({ id, name, slots, sandbox, model, seen_at, hindrances }) => {
    const held = running.filter((job) => job.lease_owner === id).map((job) => viewJob(context, job));
    const atRest = hindrances.length > 0 ? "hindered" : "idle";
    const lost = isLost({ seen_at });
    return {
      id,
      name,
      slots,
      model,
      jobs: held,
      seen_at: new Date(wallTimeOf(seen_at)).toISOString(),
      state: lost ? "lost" : held.length > 0 ? "working" : atRest,
      // The server's row holds its workers' sandbox, for the other pages.
      sandbox: name === null && config.redisUrl ? null : sandbox,
      hindrances: lost ? [] : hindrances,
    };
  });
}

function listQueues(context: Context): JobQueueView[] {
  const { config, db, stages } = context;
  const model = modelLabel(config.connections);
  const workers = usableWorkers(context);
  const remote = workers.flatMap((worker) => kindsForWorker(stages, worker, model));
  const own = config.redisUrl ? kindsForServer(stages, workers, model) : stages.map(({ kind }) => kind);
  const counts = db
    .select({ kind: jobs.kind, state: jobs.state, total: count(), first: min(jobs.id) })
    .from(jobs)
    .where(isOpenJob)
    .groupBy(jobs.kind, jobs.state)
    .all();
  return [...new Set(counts.map(({ kind }) => kind))].map((kind) => {
    const [queued, running, paused] = ["queued", "running", "paused"].map((state) =>
      counts.find((row) => row.kind === kind && row.state === state),
    );
    return {
      kind,
      label: stageOf(context, kind).label,
      queued: queued?.total ?? 0,
      running: running?.total ?? 0,
      paused: paused?.total ?? 0,
      oldest: queued?.first ? { job_id: queued.first, queued_at: findJob(context, queued.first).created_at } : null,
      taken_by: own.includes(kind) ? "server" : remote.includes(kind) ? "workers" : "nobody",
    };
  });
}

export function getFleet(context: Context): FleetView {
  authorise(context, "curator");
  const failures = newestJobs(context, and(eq(jobs.state, "failed"), isStuck), FAILURES_LISTED);
  return {
    redis: context.config.redisUrl === null ? "off" : findLiveWorker(context)?.reaches_redis ? "up" : "down",
    workers: listWorkers(context),
    queues: listQueues(context),
    failures: failures.map((job) => viewJob(context, job)),
  };
}
