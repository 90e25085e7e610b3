import { Paused } from "../../domain/errors";
import { type LimitAnswer, limitOf } from "../../domain/github/limit-wait";
import type { Caller } from "./caller";
import { sleep } from "./waiting";

/** Each has a primary limit of its own. Asking what is left counts against none. */
export type Resource = "core" | "search" | "free";

export interface RateLimits {
  isBlocked(resource: Resource): boolean;
  /** Remembers any limit, and says whether the request was turned down for it. */
  note(resource: Resource, answer: LimitAnswer): boolean;
  /** Waits for a block to end, or throws `Paused`. `refusals` is how often this request has been turned down. */
  waitOut(resource: Resource, refusals: number, caller: Caller): Promise<void>;
}

const LONGEST_WAIT_MS = 90_000;
const MOST_WAITS = 3;

export function createRateLimits(hasToken: boolean): RateLimits {
  const blockedUntil = { core: 0, search: 0, free: 0, secondary: 0 };
  let strikes = 0;
  const endOf = (resource: Resource): number => Math.max(blockedUntil[resource], blockedUntil.secondary);

  return {
    isBlocked: (resource) => endOf(resource) > Date.now(),

    note(resource, answer) {
      const limit = limitOf(answer, Date.now(), strikes);
      const isRefused = limit !== null && (answer.status === 403 || answer.status === 429);
      strikes = isRefused ? strikes + 1 : 0;
      if (limit?.kind === "secondary") blockedUntil.secondary = limit.until;
      else if (limit && (isRefused || resource !== "free")) blockedUntil[resource] = limit.until;
      return isRefused;
    },

    async waitOut(resource, refusals, caller) {
      const until = endOf(resource);
      const wait = until - Date.now();
      if (wait <= 0) return;
      const kind = until === blockedUntil.secondary ? "secondary " : resource === "search" ? "search " : "";
      const reached = `GitHub's ${kind}rate limit is reached.`;
      if (wait > LONGEST_WAIT_MS || refusals > MOST_WAITS) {
        const advice = hasToken ? "" : " With a GitHub token the limit is much higher.";
        throw new Paused("rate_limit", `${reached}${advice}`, until);
      }
      caller.log(`${reached} Waiting ${Math.ceil(wait / 1000)} s.\n`);
      while (Date.now() < until) await sleep(until - Date.now(), caller.signal);
    },
  };
}
