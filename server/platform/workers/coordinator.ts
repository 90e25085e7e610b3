import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Context } from "../context";
import { appendToLog, findHeld, handBack, isHeld } from "../jobs/queue";
import type { Job } from "../jobs/read";
import { prepareJob, stageOf } from "../jobs/stage";
import { MAX_ATTEMPTS } from "../rules/states";
import { environmentIn, hashesIn, hasRevisedRecipe, kindsForWorker, place } from "../rules/workers/placement";
import { type Assignment, endOfError, modelLabel, type Result, ticketSchema } from "../rules/workers/protocol";
import { isLocked, unlessLocked } from "../rules/write-lock";
import { nextJobs, settle, takeJob } from "./attempts";
import { ANSWERING_MS, forgetWorker, goneWorkers, imageHolders, noteImage, workersSeenWithin } from "./fleet";
import type { Dispatcher } from "./redis";

const POLL_MS = 200;
/** How far down the queue a worker may reach for a job whose image it has. */
const LOOK_AHEAD = 32;

interface Facts {
  environment: string | null;
  needsContainer: boolean;
  passed: number;
}

/**
 * Hands prepared stages to workers on other machines, and commits what they send back. All that counts is in the job
 * table, so a coordinator that starts afresh takes the results of jobs that an earlier one gave out.
 */
export class Coordinator {
  /** It is bounded, since jobs that are cancelled, or that someone else takes, would stay for ever. */
  private readonly waiting = new LRUCache<number, Facts>({ max: 10_000 });
  private started = 0;
  private wake = (): void => {};

  constructor(
    private readonly context: Context,
    private readonly dispatcher: Dispatcher,
  ) {}

  private factsOf(job: Job): Facts {
    const known = this.waiting.get(job.id);
    if (known) return known;
    const facts: Facts = { environment: null, needsContainer: false, passed: 0 };
    try {
      const input = prepareJob(this.context, job);
      facts.environment = environmentIn(input);
      facts.needsContainer =
        hasRevisedRecipe(input) || stageOf(this.context, job.kind).needsContainer?.(input) === true;
    } catch {
      // It fails again when its turn comes, and is recorded then.
    }
    this.waiting.set(job.id, facts);
    return facts;
  }

  private assignmentOf(job: Job): Assignment | null {
    const { context } = this;
    if (job.attempts > 1) appendToLog(context, job.id, `\nAttempt ${job.attempts} of ${MAX_ATTEMPTS}\n`);
    try {
      const input = prepareJob(context, job);
      const blobs = hashesIn(input).filter(context.blobs.has);
      return { ticket: ticketSchema.parse(job), kind: job.kind, input, blobs, memory_mb: context.config.memoryMb };
    } catch (error) {
      settle(context, job, endOfError(error));
      return null;
    }
  }

  /** Says whether there may be more to give out. */
  private async assignOne(): Promise<boolean> {
    const { context, dispatcher } = this;
    const serverModel = modelLabel(context.config.connections);
    const workers = workersSeenWithin(context, ANSWERING_MS)
      .filter(({ reaches_redis }) => reaches_redis)
      .map((worker) => ({
        ...worker,
        free: worker.slots - worker.running,
        kinds: kindsForWorker(context.stages, worker, serverModel),
        hasContainers: worker.sandbox?.kind !== "local",
      }));
    const kinds = [...new Set(workers.flatMap((worker) => (worker.free > 0 ? worker.kinds : [])))];
    if (kinds.length === 0 || !dispatcher.isUp()) return false;

    const next = nextJobs(context, "", { kinds, started: this.started }, LOOK_AHEAD);
    const images = imageHolders(
      context,
      next.flatMap((job) => this.factsOf(job).environment ?? []),
    );
    const offers = next.map((job) => {
      const { environment, ...facts } = this.factsOf(job);
      const holders = new Set(images.filter((image) => image.environment === environment).map(({ worker }) => worker));
      return { ...facts, job, kind: job.kind, triedOn: job.worker, holders };
    });
    const placed = place(offers, workers);
    if (!placed) return false;

    const { offer, worker } = placed;
    for (const { job } of offers.slice(0, offers.indexOf(offer))) this.factsOf(job).passed++;
    const job = takeJob(context, offer.job, worker);
    const assignment = job && this.assignmentOf(job);
    if (!assignment) return true;
    this.started++;
    try {
      await dispatcher.send(worker.id, assignment);
    } catch (error) {
      handBack(context, isHeld(assignment.ticket));
      throw error;
    }
    return true;
  }

  private receive({ ticket, outcome, log }: Result): void {
    const job = findHeld(this.context, ticket);
    if (!job) return;
    const { environment } = this.factsOf(job);
    appendToLog(this.context, job.id, log);
    settle(this.context, job, outcome);
    this.waiting.delete(job.id);
    if (outcome.ending === "done" && environment && job.worker) noteImage(this.context, environment, job.worker);
    this.wake();
  }

  private async forgetTheGone(): Promise<void> {
    for (const id of this.dispatcher.isUp() ? goneWorkers(this.context) : []) {
      await this.dispatcher.forget(id);
      forgetWorker(this.context, id);
    }
  }

  async run(signal: AbortSignal): Promise<void> {
    const { context } = this;
    // A worker sends its result again until it has been stored.
    this.dispatcher.onResult((result) => unlessLocked(() => this.receive(result)));
    while (!signal.aborted) {
      const woken = new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      try {
        while (!signal.aborted && (await this.assignOne()));
        await this.forgetTheGone();
      } catch (error) {
        if (!isLocked(error)) context.log.warn({ err: error }, "A job could not be handed out");
      }
      await Promise.race([sleep(POLL_MS), woken]);
    }
  }
}
