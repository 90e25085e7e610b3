import { setTimeout } from "node:timers/promises";
import { Paused, steadyNow } from "../../engine/base";
import type { Task } from "../../engine/ports";
import { type LimitAnswer, limitOf } from "../rules/github/limit-wait";

export type Caller = Pick<Task, "signal" | "log">;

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

/** Each has a primary limit of its own. Asking what is left counts against none. */
export type Resource = "core" | "search" | "free";

export interface RateLimits {
  isBlocked(resource: Resource): boolean;
  /** Remembers any limit, and says whether the request was turned down for it. */
  note(resource: Resource, answer: LimitAnswer): boolean;
  /** Waits for a block to end, or throws `Paused`. `refusals` is how often this request has been turned down. */
  waitOut(resource: Resource, refusals: number, caller: Caller): Promise<void>;
  forget(): void;
}

const LONGEST_WAIT_MS = 90_000;
const MOST_WAITS = 3;
const UNBLOCKED = { core: 0, search: 0, free: 0, secondary: 0 };

export function createRateLimits(hasToken: boolean): RateLimits {
  const blockedUntil = { ...UNBLOCKED };
  let strikes = 0;
  const endOf = (resource: Resource): number => Math.max(blockedUntil[resource], blockedUntil.secondary);

  return {
    isBlocked: (resource) => endOf(resource) > steadyNow(),

    forget: () => void Object.assign(blockedUntil, UNBLOCKED),

    note(resource, answer) {
      const limit = limitOf(answer, Date.now(), strikes);
      const isRefused = limit !== null && (answer.status === 403 || answer.status === 429);
      strikes = isRefused ? strikes + 1 : 0;
      if (limit?.kind === "secondary") blockedUntil.secondary = steadyNow() + limit.waitMs;
      else if (limit && (isRefused || resource !== "free")) blockedUntil[resource] = steadyNow() + limit.waitMs;
      return isRefused;
    },

    async waitOut(resource, refusals, caller) {
      const until = endOf(resource);
      const wait = until - steadyNow();
      if (wait <= 0) return;
      const kind = until === blockedUntil.secondary ? "secondary " : resource === "search" ? "search " : "";
      const reached = `GitHub's ${kind}rate limit is reached.`;
      if (wait > LONGEST_WAIT_MS || refusals > MOST_WAITS) {
        const advice = hasToken ? "" : " With a GitHub token the limit is much higher.";
        throw new Paused("rate_limit", `${reached}${advice}`, wait);
      }
      caller.log(`${reached} Waiting ${Math.ceil(wait / 1000)} s.\n`);
      while (steadyNow() < until) await sleep(until - steadyNow(), caller.signal);
    },
  };
}
