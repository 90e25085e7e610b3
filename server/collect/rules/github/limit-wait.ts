import { LONGEST_PAUSE_MS, retryAfterMs, waitUntil } from "../../../platform/rules";

export interface LimitAnswer {
  status: number;
  message: string;
  header(name: string): string | null;
}

export interface Limit {
  /** A primary limit holds for one resource, and a secondary limit for all. */
  kind: "primary" | "secondary";
  waitMs: number;
}

const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** The limit that an answer reports or has just reached. `strikes` counts the refusals in a row before it. */
export function limitOf({ status, message, header }: LimitAnswer, now: number, strikes: number): Limit | null {
  const limit = (kind: Limit["kind"], asked: number | null): Limit => ({
    kind,
    waitMs: Math.max(asked ?? Math.min(MINUTE * 2 ** strikes, LONGEST_PAUSE_MS), SECOND),
  });
  const isRefused = status === 403 || status === 429;

  if (isRefused && header("retry-after")) return limit("secondary", retryAfterMs(header, now));
  if (header("x-ratelimit-remaining") === "0") {
    const wait = waitUntil(Number(header("x-ratelimit-reset") ?? Number.NaN) * SECOND, header, now);
    return isRefused || wait ? limit("primary", wait) : null;
  }
  const isSecondary = status === 429 || (isRefused && /rate limit|abuse/i.test(message));
  return isSecondary ? limit("secondary", null) : null;
}
