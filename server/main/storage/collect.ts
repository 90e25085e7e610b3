import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { and, eq, inArray, isNotNull, max, sql } from "drizzle-orm";
import { z } from "zod";
import { databaseIn } from "../../../db/open";
import { hasRow, valuesIn } from "../../../db/rows";
import { evaluations, healthChecks, jobs, predictions, releaseInstances, verifications } from "../../../db/schema";
import { everyRow, withSnapshot } from "../../../db/snapshot";
import { HOUR_MS, orElse, Refusal } from "../../engine/base";
import type { Context, Ports } from "../../platform";
import { FILES, GRACE_MS, isPastGrace, JOB_LOG_DAYS, type StoredFile } from "../../platform/rules";
import { currentDossiers } from "../../review";
import { findUnmentioned } from "./references";
import { blobsIn, jobLogsIn, namesOn, type Shelf, tryLockFolder } from "./shelves";

/**
 * The images and local environments that might not build again: those in which a released instance, or one that may yet
 * be released, was verified or graded. Only a healthy last check, which builds from scratch, shows that one would.
 */
export function irreplaceableEnvironments(context: Pick<Context, "db">): string[] {
  const { db } = context;
  const released = valuesIn(db, releaseInstances.verification_id);
  const releasable = currentDossiers(context).flatMap(({ facts, verification_id }) =>
    facts.verified && facts.state !== "rejected" && verification_id !== null ? verification_id : [],
  );
  const lastChecks = db
    .select({ id: max(healthChecks.id) })
    .from(healthChecks)
    .groupBy(healthChecks.verification_id);
  const isHealthy = and(inArray(healthChecks.id, lastChecks), eq(healthChecks.verdict, "healthy"));
  const unproven = new Set([...released, ...releasable]);
  for (const id of valuesIn(db, healthChecks.verification_id, isHealthy)) unproven.delete(id);

  const verifiedIn = db
    .select({ id: verifications.id, name: sql<string>`${verifications.build} ->> '$.environment'` })
    .from(verifications)
    .all();
  const gradedIn = db
    .selectDistinct({ id: predictions.verification_id, name: sql<string>`${evaluations.build} ->> '$.environment'` })
    .from(evaluations)
    .innerJoin(predictions, eq(predictions.id, evaluations.prediction_id))
    .where(isNotNull(evaluations.build))
    .all();
  return [...new Set([...verifiedIn, ...gradedIn].flatMap(({ id, name }) => (unproven.has(id) && name) || []))];
}

export interface Amount {
  count: number;
  bytes: number;
}

/** What was removed, or on a dry run would be. */
export interface CollectionView {
  dry_run: boolean;
  blobs: Amount;
  drafts: Amount;
  job_logs: Amount;
  /** Images and local environments, with what the rest of them take, and what could not be removed. */
  environments: Amount & {
    kept_bytes: number;
    /** Those of the rest that were verified and are not known to build again, and so stay whatever the budget. */
    irreplaceable: Amount;
    budget_bytes: number;
    failed: { name: string; reason: string }[];
  };
  /** Blobs that nothing refers to, and whose grace has not ended. */
  waiting: Amount;
}

export interface CollectOptions {
  dryRun: boolean;
  signal: AbortSignal;
  /** The search for references reads the whole database, so it is skipped if the last is younger than this. */
  searchEveryMs?: number;
  now?: number;
}
type Run = Required<CollectOptions>;

const nothing = (): Amount => ({ count: 0, bytes: 0 });

function add(amount: Amount, { bytes }: StoredFile): void {
  amount.count += 1;
  amount.bytes += bytes;
}

async function sweep(
  shelf: Shelf,
  usedBy: number,
  { dryRun }: Run,
  mayGo: (file: StoredFile) => boolean = () => true,
): Promise<Amount> {
  const removed = nothing();
  for await (const file of shelf.list()) {
    if (file.usedAt <= usedBy && mayGo(file) && (dryRun || shelf.remove(file.name, usedBy))) add(removed, file);
  }
  return removed;
}

/** A failed job stored nothing, so its log is the only account of what happened. */
function isLogSpent({ db }: Context, { name }: StoredFile): boolean {
  const isItsJob = eq(jobs.id, Number.parseInt(name, 10));
  return hasRow(db, jobs, and(isItsJob, inArray(jobs.state, ["done", "cancelled"])));
}

/** When each blob was first found with nothing referring to it, as of the last search. */
const unreferencedSchema = z.object({ at: z.number(), since: z.record(z.string(), z.number()) });
type Unreferenced = z.infer<typeof unreferencedSchema>;

export function readUnreferenced(dataDir: string): Unreferenced {
  const read = (): unknown => JSON.parse(readFileSync(join(dataDir, FILES.unreferenced), "utf8"));
  // Without it, every grace only starts again.
  return orElse(() => unreferencedSchema.parse(read()), { at: 0, since: {} });
}

function writeUnreferenced(dataDir: string, unreferenced: Unreferenced): void {
  const path = join(dataDir, FILES.unreferenced);
  writeFileSync(`${path}.draft`, JSON.stringify(unreferenced));
  renameSync(`${path}.draft`, path);
}

async function collectBlobs(
  { db, config: { dataDir } }: Context,
  { dryRun, signal, now, searchEveryMs }: Run,
): Promise<Pick<CollectionView, "blobs" | "waiting">> {
  const blobs = blobsIn(dataDir);
  const result = { blobs: nothing(), waiting: nothing() };
  const earlier = readUnreferenced(dataDir);
  if (Math.abs(now - earlier.at) < searchEveryMs) return result;

  await blobs.recover();
  const stored = await namesOn(blobs);
  const unmentioned = await withSnapshot(db.$client.name, (snapshot) =>
    findUnmentioned(everyRow(snapshot), blobs, stored, signal),
  );

  const since: Unreferenced["since"] = {};
  const databaseCreatedAt = statSync(databaseIn(dataDir), { throwIfNoEntry: false })?.birthtimeMs ?? now;
  for await (const file of blobs.list()) {
    // A blob that is older than the database may belong to one that was lost or moved, and will be put back.
    if (!unmentioned.has(file.name) || blobs.createdAt(file.name) < databaseCreatedAt) continue;
    const first = earlier.since[file.name] ?? now;
    if (isPastGrace(file, first, now) && (dryRun || blobs.remove(file.name, now - GRACE_MS))) add(result.blobs, file);
    else {
      add(result.waiting, file);
      since[file.name] = first;
    }
  }
  if (!dryRun) writeUnreferenced(dataDir, { at: now, since });
  return result;
}

async function collectEnvironments(
  context: Context,
  { housekeeping }: Ports,
  { dryRun }: Run,
): Promise<CollectionView["environments"]> {
  const { config } = context;
  const swept = dryRun ? null : await housekeeping.sweep();
  const { removed, freedBytes, keptBytes, irreplaceable, failed } = await housekeeping.collectImages(
    config.diskBudgetBytes,
    {
      dryRun,
      irreplaceable: irreplaceableEnvironments(context),
    },
  );
  return {
    count: removed.length,
    bytes: freedBytes,
    kept_bytes: keptBytes,
    irreplaceable,
    budget_bytes: config.diskBudgetBytes,
    failed: [...(swept?.failed ?? []), ...failed],
  };
}

/** Removes what nothing needs any more. Whatever a row refers to stays, so evidence always does. */
export async function collect(context: Context, ports: Ports, options: CollectOptions): Promise<CollectionView> {
  const { dataDir } = context.config;
  const run = { now: Date.now(), searchEveryMs: 0, ...options };
  const lock = tryLockFolder(dataDir);
  if (!lock) throw new Refusal("conflict", "A backup or another collection is under way. Try again when it has ended.");
  try {
    const logsUsedBy = run.now - JOB_LOG_DAYS * 24 * HOUR_MS;
    return {
      dry_run: run.dryRun,
      environments: await collectEnvironments(context, ports, run),
      drafts: await sweep(blobsIn(dataDir).drafts, run.now - HOUR_MS, run),
      job_logs: await sweep(jobLogsIn(dataDir), logsUsedBy, run, (file) => isLogSpent(context, file)),
      ...(await collectBlobs(context, run)),
    };
  } finally {
    lock.unlock();
  }
}

const FIRST_AFTER_MS = 60_000;
const SEARCH_EVERY_MS = 12 * HOUR_MS;

/** Collects every hour, beside the worker's jobs, until it is stopped. */
export async function keepCollecting(
  context: Context,
  ports: Ports,
  signal: AbortSignal,
  firstAfterMs = FIRST_AFTER_MS,
): Promise<void> {
  for (let wait = firstAfterMs; !signal.aborted; wait = HOUR_MS) {
    try {
      await sleep(wait, undefined, { signal, ref: false });
      const removed = await collect(context, ports, { dryRun: false, signal, searchEveryMs: SEARCH_EVERY_MS });
      context.log.info({ ...removed }, "collected");
    } catch (error) {
      // A refusal means that a backup or another worker has the turn.
      if (!signal.aborted && !(error instanceof Refusal)) context.log.error({ err: error }, "collection failed");
    }
  }
}
