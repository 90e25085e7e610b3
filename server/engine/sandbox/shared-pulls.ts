import type { Engine } from "./engine";

const PULL_MEMORY_MS = 60_000;

interface Pull {
  ended: Promise<void>;
  controller: AbortController;
  waiting: number;
}

function untilAborted(work: Promise<void>, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal?.reason);
    signal?.addEventListener("abort", giveUp);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", giveUp));
  });
}

/** A pull is shared by all who wait for it, and one that failed is not repeated for each of them. */
export class SharedPulls {
  private readonly pulls = new Map<string, Pull>();

  /** The pull stops when the last of those who wait for it gives up. */
  async waitFor(engine: Engine, image: string, signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    const key = `${engine.kind} ${image}`;
    const known = this.pulls.get(key);
    const pull = known && !known.controller.signal.aborted ? known : this.start(key, engine, image);
    pull.waiting++;
    try {
      await untilAborted(pull.ended, signal);
    } finally {
      if (--pull.waiting === 0 && signal?.aborted) pull.controller.abort();
    }
  }

  private start(key: string, engine: Engine, image: string): Pull {
    const controller = new AbortController();
    const forget = (): boolean => this.pulls.get(key) === pull && this.pulls.delete(key);
    const ended = engine.pull(image, controller.signal).finally(() => setTimeout(forget, PULL_MEMORY_MS).unref());
    const pull: Pull = { ended, controller, waiting: 0 };
    this.pulls.set(key, pull);
    return pull;
  }
}
