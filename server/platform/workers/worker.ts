import { setTimeout as sleep } from "node:timers/promises";
import { blockAtMost, writeIfAble } from "../../../db/write-lock";
import { diskIsFull, isDiskFull, steadyNow } from "../../engine/base";
import type { Task } from "../../engine/ports";
import { atomicallyWhenFree, type Context, type Ports } from "../context";
import { appendToLog, extendEveryLease, releaseLeases, renewLeases, updateHeld } from "../jobs/queue";
import type { Job } from "../jobs/read";
import { prepareJob, stageOf } from "../jobs/stage";
import { ledgerOfJob } from "../models/ledger";
import { addressRuleFor, withholdsCredentials } from "../places";
import { type JobKind, MAX_ATTEMPTS } from "../rules/states";
import { endOfError, type JobEnd } from "../rules/workers/protocol";
import { isLocked, LOCKED } from "../rules/write-lock";
import { settle, takeNextJob } from "./attempts";
import { REST_MS, withRoom } from "./upkeep";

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
