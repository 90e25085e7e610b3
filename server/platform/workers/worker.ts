import { statfsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { blockAtMost, writeIfAble } from "../../../db/write-lock";
import { diskIsFull, HOUR_MS, isDiskFull, MEGABYTE, steadyNow } from "../../engine/base";
import { DEFAULT_TOOLCHAINS } from "../../engine/languages";
import type { Housekeeping, Task } from "../../engine/ports";
import type { SandboxStatus } from "../../engine/task";
import { atomicallyWhenFree, type Context, type Ports } from "../context";
import { appendToLog, extendEveryLease, releaseLeases, renewLeases, updateHeld } from "../jobs/queue";
import type { Job } from "../jobs/read";
import { prepareJob, stageOf } from "../jobs/stage";
import type { Logger } from "../logger";
import { ledgerOfJob } from "../models/ledger";
import { addressRuleFor, withholdsCredentials } from "../places";
import { endOfError, isLocked, type JobEnd, type JobKind, LOCKED, MAX_ATTEMPTS } from "../rules";
import { settle, takeNextJob } from "./attempts";

/** Jobs leave this much, so that reviews and uploads can still be stored. On a tiny disk, it is a share. */
const RESERVE = { bytes: 128 * MEGABYTE, share: 0.05 };

export function hasRoomIn(folder: string): boolean {
  try {
    const { bavail, blocks, bsize } = statfsSync(folder);
    return bavail * bsize >= Math.min(RESERVE.bytes, blocks * bsize * RESERVE.share);
  } catch {
    // A folder that is not there yet, or a file system that doesn't say.
    return true;
  }
}

/** How long a worker that met a full disk takes no other job. */
export const REST_MS = 3000;

/** Runs a stage only while there is room. However one ends on a full disk, that says nothing of a bug or a patch. */
export async function withRoom<Output>({ hasRoom }: Ports, run: () => Promise<Output>): Promise<Output> {
  const requireRoom = (): void => {
    if (!hasRoom()) throw diskIsFull();
  };
  requireRoom();
  return run().finally(requireRoom);
}

const CHECK_EVERY_MS = 30_000;

/** Gives what was last found, and looks again in the background when that is due. */
export function watchSandbox({ sandboxes }: Ports, signal: AbortSignal): () => SandboxStatus | null {
  let found: SandboxStatus | null = null;
  let nextCheck = 0;

  async function check(): Promise<void> {
    nextCheck = Number.POSITIVE_INFINITY;
    // A check that fails leaves the sandbox unknown. The jobs that need it report why.
    found = await sandboxes.status(DEFAULT_TOOLCHAINS.node, signal).catch(() => null);
    nextCheck = performance.now() + CHECK_EVERY_MS;
  }

  return () => {
    if (performance.now() >= nextCheck) void check();
    return found;
  };
}

const SWEEP_MS = 60_000;

/** Sweeps what dead processes left, at once and then every minute, until it is stopped. */
export async function keepSweeping(housekeeping: Housekeeping, log: Logger, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const { removed, failed } = await housekeeping.sweep();
    if (removed.length > 0) log.info({ removed }, "leftovers swept");
    if (failed.length > 0) log.warn({ failed }, "leftovers not swept yet");
    await sleep(SWEEP_MS, undefined, { signal, ref: false }).catch(() => {});
  }
}

/** For a worker that has no database, and so no collector. It asks its server what must stay. */
export async function keepWithinBudget(
  housekeeping: Housekeeping,
  budgetBytes: number,
  askIrreplaceable: () => Promise<string[]>,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    await askIrreplaceable()
      .then((irreplaceable) => housekeeping.collectImages(budgetBytes, { irreplaceable }))
      .then(
        ({ removed, failed }) =>
          removed.length + failed.length > 0 && log.info({ removed, failed }, "Images were collected"),
        (error: unknown) => log.error({ err: error }, "Images could not be collected"),
      );
    await sleep(HOUR_MS, undefined, { signal, ref: false }).catch(() => {});
  }
}

const POLL_MS = 200;
const HEARTBEAT_MS = 1000;
/** While SQLite waits for the write lock, no test's output is read and no timer fires. */
const BLOCKS_AT_MOST_MS = 100;
/** After this long without a heartbeat, whatever stopped it may have stopped the others' too. */
const SILENCE_MS = 5000;

export interface WorkerOptions {
  id: string;
  /** Stops the worker, which hands its jobs back to the queue. */
  signal: AbortSignal;
  /** Takes only the jobs of these batches. */
  batches?: readonly string[];
  /** Takes only jobs of these kinds. Asked at every poll. */
  kinds?(): readonly JobKind[] | undefined;
  /** Asked at every poll. */
  isFinished?(): boolean;
  onHeartbeat?(): void;
  /** Called once for each long wait for the write lock. */
  onLocked?(): void;
}

async function attempt(context: Context, ports: Ports, job: Job, signal: AbortSignal): Promise<JobEnd> {
  const log = (text: string): void => appendToLog(context, job.id, text);
  const task: Task = {
    signal,
    log,
    ledger: ledgerOfJob(context, job, signal),
    addressRuleFor: (place) => addressRuleFor(context, place),
    withholdsCredentials: (place) => withholdsCredentials(context, place),
    step(step, progress) {
      log(`\n▸ ${step}\n`);
      writeIfAble(context.db, () => updateHeld(context, job, { step, progress }));
    },
  };

  if (job.attempts > 1) log(`\nAttempt ${job.attempts} of ${MAX_ATTEMPTS}\n`);
  // Someone asked for it again, so what is remembered of a limit must not answer for GitHub.
  if (job.cause === "rate_limit") ports.github.forgetLimits();
  try {
    const { run } = stageOf(context, job.kind);
    return { ending: "done", output: await withRoom(ports, () => run(prepareJob(context, job), ports, task)) };
  } catch (error) {
    return endOfError(error);
  }
}

/** Runs jobs, a few at a time, until it is stopped or has finished. */
export async function work(context: Context, ports: Ports, options: WorkerOptions): Promise<void> {
  const running = new Map<number, { controller: AbortController; ended: Promise<void> }>();
  let lastHeartbeat = steadyNow() - HEARTBEAT_MS;
  let isLockedOut = false;
  let started = 0;
  let restUntil = 0;
  const failures: unknown[] = [];

  /** A standing worker outlasts a full disk. A command ends, since someone is waiting for it. */
  function restIfDiskFull(error: unknown): void {
    if (!isDiskFull(error) || options.batches) throw error;
    if (steadyNow() > restUntil + REST_MS) context.log.warn({}, "The disk is full, so jobs wait");
    restUntil = steadyNow() + REST_MS;
  }

  /** Every worker outlasts another process's hold on the write lock, since it may have a result to store. */
  function outlast(error: unknown): void {
    if (!isLocked(error)) restIfDiskFull(error);
    else if (!isLockedOut && steadyNow() - lastHeartbeat >= SILENCE_MS) {
      isLockedOut = true;
      context.log.warn({ reason: LOCKED }, "Jobs wait for the write lock");
      options.onLocked?.();
    }
  }

  async function carryOut(job: Job, signal: AbortSignal): Promise<void> {
    const outcome = await attempt(context, ports, job, signal);
    while (!signal.aborted) {
      try {
        settle(context, job, outcome);
        if (outcome.ending === "paused" && outcome.why === "disk_full") restIfDiskFull(diskIsFull());
        return;
      } catch (error) {
        // Not even the job's row could be written. It is still this worker's, so it must be ended later.
        outlast(error);
        await sleep(isLocked(error) ? POLL_MS : REST_MS, undefined, { signal }).catch(() => {});
      }
    }
    appendToLog(context, job.id, "\nStopped.\n");
  }

  function heartbeat(): void {
    if (steadyNow() - lastHeartbeat >= SILENCE_MS) extendEveryLease(context);
    const held = renewLeases(context, options.id);
    lastHeartbeat = steadyNow();
    isLockedOut = false;
    for (const [id, { controller }] of running) if (!held.has(id)) controller.abort();
    options.onHeartbeat?.();
  }

  function startJobs(): void {
    while (running.size < context.config.concurrency && steadyNow() >= restUntil) {
      const job = takeNextJob(context, options.id, { batches: options.batches, kinds: options.kinds?.(), started });
      if (!job) return;
      started++;
      const controller = new AbortController();
      const ended = carryOut(job, controller.signal)
        .catch((error) => void failures.push(error))
        .finally(() => running.delete(job.id));
      running.set(job.id, { controller, ended });
    }
  }

  const blockAsBefore = blockAtMost(context.db, BLOCKS_AT_MOST_MS);
  try {
    while (!options.signal.aborted && !(options.isFinished?.() && running.size === 0)) {
      try {
        if (steadyNow() - lastHeartbeat >= HEARTBEAT_MS) heartbeat();
        startJobs();
      } catch (error) {
        outlast(error);
      }
      await Promise.race([sleep(POLL_MS), ...[...running.values()].map(({ ended }) => ended)]);
      if (failures.length > 0) throw failures[0];
    }
  } finally {
    const attempts = [...running.values()];
    for (const { controller } of attempts) controller.abort();
    await Promise.allSettled(attempts.map(({ ended }) => ended));
    blockAsBefore();
    // If the lock outlasts the stop, the leases run out instead.
    const handBack = (): void => releaseLeases(context, options.id);
    await atomicallyWhenFree(context, AbortSignal.timeout(SILENCE_MS), handBack).catch((error: unknown) => {
      if (!isLocked(error)) throw error;
    });
  }
}
