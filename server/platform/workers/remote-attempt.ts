import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isDiskFull, MEGABYTE, Paused } from "../../engine/base";
import type { Ledger, Task } from "../../engine/ports";
import { stageOf } from "../jobs/stage";
import type { Ports } from "../ports";
import type { ServerLink } from "../ports/server-link";
import { type Assignment, type Beat, endOfError, type JobEnd } from "../rules/workers/protocol";
import { REST_MS, withRoom } from "./room";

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
export class RemoteAttempt {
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
