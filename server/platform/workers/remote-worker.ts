import { setTimeout as sleep } from "node:timers/promises";
import { CouldNotRun, messageOf, Refusal } from "../../engine/base";
import type { Ports } from "../ports";
import type { Logger } from "../ports/logger";
import type { Mailbox } from "../ports/queues";
import type { ServerLink } from "../ports/server-link";
import { type Assignment, type Beat, OFF_REDIS, type Result, ticketKey } from "../rules/workers/protocol";
import { RemoteAttempt } from "./remote-attempt";
import { watchSandbox } from "./sandbox-watch";
import { keepSweeping, keepWithinBudget } from "./sweeping";

const HEARTBEAT_MS = 1000;
const ANSWER_AGAIN_MS = 3000;
const BEATS_TO_CONNECT = 5;

export interface RemoteWorkerParts {
  self: Pick<Beat, "id" | "name" | "version" | "slots" | "model">;
  /** With the server's limit on a run's memory, or else this machine's. */
  portsWith(memoryMb?: number): Ports;
  stages: readonly ListedStage[];
  diskBudgetBytes: number;
  server: ServerLink;
  mailbox: Mailbox;
  log: Logger;
}

/** The opt-in that a job carries is the server's. Here, only this machine's own setting lets code run unisolated. */
function withoutOptIn(ports: Ports): Ports {
  const { status, pick } = ports.sandboxes;
  return {
    ...ports,
    sandboxes: { status, pick: (toolchain, _mayRunUnisolated, signal) => pick(toolchain, false, signal) },
  };
}

/** Runs what the coordinator sends until it is stopped. It outlasts a server or a Redis that is away. */
export async function runRemoteWorker(parts: RemoteWorkerParts, signal: AbortSignal): Promise<void> {
  const { self, portsWith, server, mailbox, log } = parts;
  const attempts = new Map<string, { attempt: RemoteAttempt; ended: Promise<void> }>();
  const sandbox = watchSandbox(portsWith(), signal);
  let beating: Promise<unknown> = Promise.resolve();
  let trouble: string | null = "Not yet asked.";
  /** Null until the server answers. */
  let beatsWithoutRedis: number | null = null;

  /** The job stays this worker's until the server says otherwise, so a result that Redis loses is sent again. */
  async function carryOut(attempt: RemoteAttempt): Promise<void> {
    const { ticket, kind, memory_mb } = attempt.assignment;
    const { signal: isLost } = attempt.controller;
    const outcome = await attempt.run(withoutOptIn(portsWith(memory_mb)), server, self.name);
    log.info({ job: ticket.id, kind, ending: isLost.aborted ? "stopped" : outcome.ending }, "A job ended");
    // So that the log's end doesn't overtake its middle.
    await beating.catch(() => {});
    const result: Result = { ticket, outcome, log: attempt.takeNews(true).log };
    while (!isLost.aborted) {
      await mailbox.answer(result).catch(() => {});
      await sleep(ANSWER_AGAIN_MS, undefined, { signal: isLost }).catch(() => {});
    }
  }

  function receive(assignment: Assignment): void {
    const key = ticketKey(assignment.ticket);
    if (signal.aborted || attempts.has(key)) return;
    const attempt = new RemoteAttempt(assignment, parts.stages);
    attempts.set(key, { attempt, ended: carryOut(attempt).finally(() => attempts.delete(key)) });
  }

  function noteRedis(isReached: boolean): void {
    if (isReached && beatsWithoutRedis !== 0) log.info({ worker: self.name }, "Working for the server");
    beatsWithoutRedis = isReached ? 0 : (beatsWithoutRedis ?? 0) + 1;
    if (beatsWithoutRedis === BEATS_TO_CONNECT) log.warn({ reason: OFF_REDIS }, "Waiting for the server's Redis");
  }

  async function beat(): Promise<void> {
    // Logs may be what made the last one fail, and leases matter more.
    const told = [...attempts].map(([key, { attempt }]) => ({
      key,
      attempt,
      news: attempt.takeNews(trouble === null),
    }));
    const jobs = told.map(({ news }) => news);
    const reaches_redis = mailbox.isUp();
    try {
      const { held } = await server.ask("beat", { ...self, sandbox: sandbox(), reaches_redis, jobs });
      for (const { key, attempt } of told) if (!held.includes(key)) attempt.controller.abort();
      trouble = null;
      noteRedis(reaches_redis);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      const wasUnheard = error instanceof CouldNotRun && error.why === "network";
      if (wasUnheard) for (const { attempt, news } of told) attempt.putBack(news.log);
      if (trouble !== messageOf(error)) log.warn({ reason: messageOf(error) }, "Waiting for the server");
      trouble = messageOf(error);
      beatsWithoutRedis = null;
    }
  }

  const { housekeeping } = portsWith();
  void keepSweeping(housekeeping, log, signal);
  void keepWithinBudget(housekeeping, parts.diskBudgetBytes, () => server.ask("irreplaceable", {}), log, signal);
  mailbox.onAssignment(receive);
  try {
    while (!signal.aborted) {
      beating = beat();
      await beating;
      await sleep(HEARTBEAT_MS, undefined, { signal }).catch(() => {});
    }
  } finally {
    const left = [...attempts.values()];
    for (const { attempt } of left) attempt.controller.abort();
    await Promise.allSettled(left.map(({ ended }) => ended));
    // Where the server doesn't hear this, the leases run out.
    await server.ask("leave", { id: self.id }).catch(() => {});
    await mailbox.close();
  }
}
