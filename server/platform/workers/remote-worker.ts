import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { CouldNotRun, isDiskFull, MEGABYTE, messageOf, Paused, Refusal } from "../../engine/base";
import type { Ledger, Task } from "../../engine/ports";
import type { Ports } from "../context";
import { stageOf } from "../jobs/stage";
import type { Logger } from "../logger";
import {
  type Assignment,
  type Beat,
  endOfError,
  type JobEnd,
  OFF_REDIS,
  type Result,
  ticketKey,
} from "../rules/workers/protocol";
import type { Mailbox } from "./redis";
import type { ServerLink } from "./server-link";
import { keepSweeping, keepWithinBudget, REST_MS, watchSandbox, withRoom } from "./worker";

/** Of the live log, between two heartbeats. The evidence has all of it. */
const MOST_UNSENT = MEGABYTE / 2;

function ledgerAt(server: ServerLink, job_id: number, signal: AbortSignal): Ledger {
  return {
    async requireBudget() {
      const pause = await server.insist("budget", { job_id }, signal);
      if (pause) throw new Paused(pause.why, pause.message, pause.waitMs);
    },
    record: (call) => server.insist("record", { job_id, call, call_key: randomUUID() }, signal),
    recall: (question_key) => server.insist("recall", { job_id, question_key }, signal),
  };
}

/** A stage that runs away from the database, with what the next heartbeat will say of it. */
class RemoteAttempt {
  readonly controller = new AbortController();
  private step: string | null = null;
  private progress = 0;
  private unsent = "";

  constructor(
    readonly assignment: Assignment,
    readonly stages: readonly ListedStage[],
  ) {}

  private log(text: string): void {
    this.unsent += text;
    if (this.unsent.length > 2 * MOST_UNSENT) this.unsent = `\n…\n${this.unsent.slice(-MOST_UNSENT)}`;
  }

  takeNews(withLog: boolean): Beat["jobs"][number] {
    const { step, progress } = this;
    const log = withLog ? this.unsent : "";
    if (withLog) this.unsent = "";
    return { ticket: this.assignment.ticket, step, progress, log };
  }

  /** For news that did not arrive. */
  putBack(log: string): void {
    this.unsent = log + this.unsent;
  }

  /** By the time it ends, the server has every blob that the outcome names. */
  async run(ports: Ports, server: ServerLink, workerName: string): Promise<JobEnd> {
    const { ticket, kind, input, blobs: needed } = this.assignment;
    const { signal } = this.controller;
    this.log(`On the worker ${workerName}\n`);
    try {
      const blobs = server.blobsFor(signal);
      const task: Task = {
        signal,
        ledger: ledgerAt(server, ticket.id, signal),
        log: (text) => this.log(text),
        step: (step, progress) => {
          this.log(`\n▸ ${step}\n`);
          Object.assign(this, { step, progress });
        },
      };
      const output = await withRoom(ports, async () => {
        await blobs.fetch(needed);
        return stageOf(this, kind).run(input, { ...ports, blobs: blobs.store }, task);
      });
      await blobs.upload();
      return { ending: "done", output };
    } catch (error) {
      // Or this worker would be given one job after another, only to hand each back.
      if (isDiskFull(error)) await sleep(REST_MS, undefined, { signal }).catch(() => {});
      return endOfError(error);
    }
  }
}

const HEARTBEAT_MS = 1000;
const ANSWER_AGAIN_MS = 3000;
const BEATS_TO_CONNECT = 5;

interface RemoteWorkerParts {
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
