import { setTimeout } from "node:timers/promises";

export async function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  await setTimeout(milliseconds, undefined, { signal }).catch(() => signal.throwIfAborted());
}

/** Runs work one piece at a time. A caller who aborts leaves the line at once. */
export function createLine(): <Result>(signal: AbortSignal, work: () => Promise<Result>) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return (signal, work) =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leave = (): void => reject(signal.reason);
      signal.addEventListener("abort", leave);
      last = last
        .then(() => (signal.aborted ? leave() : work().then(resolve)))
        .catch(reject)
        .finally(() => signal.removeEventListener("abort", leave));
    });
}
