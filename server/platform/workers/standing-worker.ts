import { randomUUID } from "node:crypto";
import type { SandboxStatus } from "../../engine/task";
import { atomicallyWhenFree, type Context, type Ports } from "../context";
import { resumeJobs } from "../jobs/control";
import { type JobKind, modelLabel, unlessLocked } from "../rules";
import { kindsForServer } from "../rules/workers/placement";
import { Coordinator } from "./coordinator";
import {
  announceWorker,
  forgiveSilence,
  isLost,
  REMEMBERED_MS,
  retireWorker,
  sandboxOfFleet,
  usableWorkers,
  workersSeenWithin,
} from "./fleet";
import type { Dispatcher } from "./redis";
import { keepSweeping, watchSandbox, work } from "./worker";

/** Gives a function that logs which workers have joined, left or fallen silent since it was last called. */
function rollCall(context: Context): () => void {
  let present = new Map<string, string>();
  return () => {
    const known = workersSeenWithin(context, REMEMBERED_MS);
    const live = known.filter((worker) => !isLost(worker));
    const now = new Map(live.map(({ id, name }) => [id, name]));
    for (const [id, worker] of now) if (!present.has(id)) context.log.info({ worker }, "A worker joined");
    for (const [id, worker] of present) {
      if (now.has(id)) continue;
      // One that says goodbye is forgotten at once.
      if (known.some((each) => each.id === id)) context.log.error({ worker }, "A worker was lost");
      else context.log.info({ worker }, "A worker left");
    }
    present = now;
  };
}

/** What the features need of the worker beside the server, apart from their jobs. */
export interface Duties {
  /** Each runs at the first heartbeat, and at the next after every wait. */
  periodic: readonly {
    everyMs: number;
    /** It waits until a sandbox is ready. */
    needsSandbox?: true;
    run(context: Context, fleet: { sandbox: SandboxStatus | null; otherSlots: number }): unknown;
  }[];
  /** Each goes on beside the jobs until the worker stops, and takes no slot. */
  standing: readonly ((context: Context, ports: Ports, signal: AbortSignal) => Promise<void>)[];
}

/** A model may revise a Dockerfile only where there are containers, and here it is the workers that have them. */
function knowingTheFleet(context: Context, ports: Ports): Ports {
  const status: Ports["sandboxes"]["status"] = async (toolchain, signal) => {
    const theirs = sandboxOfFleet(context);
    return theirs && theirs.kind !== "local" ? theirs : ports.sandboxes.status(toolchain, signal);
  };
  return { ...ports, sandboxes: { ...ports.sandboxes, status } };
}

/**
 * The worker beside the server. It starts the jobs that are due, and keeps the pages told of itself and its sandbox.
 * Alone, it takes any job. With a dispatcher, it hands to other machines what they can take.
 */
export async function runStandingWorker(
  context: Context,
  ports: Ports,
  duties: Duties,
  signal: AbortSignal,
  dispatcher: Dispatcher | null = null,
): Promise<void> {
  const id = randomUUID();
  const findSandbox = dispatcher ? () => sandboxOfFleet(context) : watchSandbox(ports, signal);
  const others = (): ReturnType<typeof usableWorkers> => (dispatcher?.isUp() ? usableWorkers(context) : []);
  const callTheRoll = dispatcher && rollCall(context);
  const periodic = duties.periodic.map((duty) => ({ ...duty, dueAt: 0 }));

  function onHeartbeat(): void {
    const sandbox = findSandbox();
    announceWorker(context, id, sandbox, dispatcher?.isUp() ?? null);
    callTheRoll?.();
    resumeJobs(context);
    const otherSlots = others().reduce((sum, { slots }) => sum + slots, 0);
    for (const duty of periodic) {
      if (performance.now() < duty.dueAt || (duty.needsSandbox && !sandbox?.ready)) continue;
      duty.run(context, { sandbox, otherSlots });
      duty.dueAt = performance.now() + duty.everyMs;
    }
  }

  void keepSweeping(ports.housekeeping, context.log, signal);
  for (const duty of duties.standing) void duty(context, ports, signal);
  try {
    if (!dispatcher) return await work(context, ports, { id, signal, onHeartbeat });
    await atomicallyWhenFree(context, signal, () => forgiveSilence(context));
    const kinds = (): JobKind[] => kindsForServer(context.stages, others(), modelLabel(context.config.connections));
    // If either fails, both end, so that a new process takes over the whole.
    const ended = new AbortController();
    const either = AbortSignal.any([signal, ended.signal]);
    const both = [
      work(context, knowingTheFleet(context, ports), { id, signal: either, onHeartbeat, kinds }),
      new Coordinator(context, dispatcher).run(either),
    ].map((running) => running.finally(() => ended.abort()));
    await Promise.allSettled(both);
    await Promise.all(both);
  } finally {
    await dispatcher?.close();
    unlessLocked(() => retireWorker(context, id));
  }
}
