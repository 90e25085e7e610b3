import { and, count, desc, eq, getTableColumns, inArray, not, or, type SQL } from "drizzle-orm";
import { jobs, remoteWorkers, workerImages, workers } from "../../../db/schema";
import { steadyNow } from "../../engine/base";
import type { SandboxStatus } from "../../engine/task";
import type { Context } from "../context";
import { isRecent } from "../deadlines";
import { LEASE_MS } from "../jobs/enqueue";
import { isLeased, renewLeases } from "../jobs/hold";
import type { JobKind } from "../rules/states";
import { kindsForWorker, runsCode } from "../rules/workers/placement";
import { modelLabel } from "../rules/workers/protocol";

export type RemoteWorker = typeof remoteWorkers.$inferSelect & { running: number };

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
  const taken = usable.flatMap((worker) => kindsForWorker(context.stages, worker, modelLabel(context.config.model)));
  return context.stages.map(({ kind }) => kind).filter((kind) => !taken.includes(kind));
}

/** The sandbox that code would run in, a container if any worker has one. */
export function sandboxOfFleet(context: Context): SandboxStatus | null {
  const able = usableWorkers(context).flatMap(({ sandbox }) => (sandbox && runsCode(sandbox) ? [sandbox] : []));
  return able.find(({ kind }) => kind !== "local") ?? able[0] ?? null;
}

export function goneWorkers({ db }: Context): string[] {
  return db
    .select({ id: remoteWorkers.id })
    .from(remoteWorkers)
    .where(not(isRecent(remoteWorkers.seen_at, REMEMBERED_MS)))
    .all()
    .map(({ id }) => id);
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
