import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { LIMITS, MEGABYTE } from "../base/limits";
import type { Grammar, Touched } from "../checks/localisation/score";
import type { FileBody } from "../patch/hunks";
import type { CodeOutline } from "../probe/changes";
import type { Survey } from "../probe/survey";

export interface ParseRequest {
  grammar: Grammar;
  text: string;
  /** With them, the answer is what they touch. */
  diffs?: FileBody[];
  /** With them, it is their survey. With neither, it is the text's outline. */
  rows?: readonly number[];
}

const IDLE_MS = 30_000;

/** Parses off the thread that renews leases, where a file that takes too much time or memory can be abandoned. */
export class ParserThread {
  private worker: Worker | undefined;
  private idle: NodeJS.Timeout | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly script: string) {}

  /** Gives `use` the thread to itself, so that its time limit counts no one else's work. */
  inTurn<Result>(use: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(use);
    this.queue = result.catch(() => {});
    return result;
  }

  async parse<Answer extends Touched | CodeOutline | Survey>(
    request: ParseRequest,
    signal: AbortSignal,
  ): Promise<Answer> {
    signal.throwIfAborted();
    clearTimeout(this.idle);
    this.worker ??= new Worker(this.script, {
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: LIMITS.parserMemoryBytes / MEGABYTE },
    });
    const { worker } = this;
    worker.ref();
    try {
      worker.postMessage(request);
      const [answer] = await once(worker, "message", { signal });
      worker.unref();
      // WebAssembly's memory never shrinks, so only ending the thread gives it back.
      this.idle = setTimeout(() => this.stop(), IDLE_MS).unref();
      return answer;
    } catch (error) {
      this.stop();
      throw error;
    }
  }

  private stop(): void {
    void this.worker?.on("error", () => {}).terminate();
    this.worker = undefined;
  }
}
