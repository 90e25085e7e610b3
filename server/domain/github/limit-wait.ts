export interface LimitAnswer {
  status: number;
  message: string;
  header(name: string): string | null;
}

export interface Limit {
  /** A primary limit holds for one resource, and a secondary limit for all. */
  kind: "primary" | "secondary";
  /** In milliseconds. */
  until: number;
}

const SECOND = 1000;
const MINUTE = 60 * SECOND;
/** GitHub's longest window is an hour, so a later time is a mistake. */
const LONGEST = 61 * MINUTE;
const CLOCKS_AGREE = 5 * SECOND;

/** The limit that an answer reports or has just reached. `strikes` counts the refusals in a row before it. */
export function limitOf({ status, message, header }: LimitAnswer, now: number, strikes: number): Limit | null {
  const skew = Date.parse(header("date") ?? "") - now;
  const serverNow = Math.abs(skew) > CLOCKS_AGREE ? now + skew : now;
  const after = (wait: number): number =>
    now + Math.min(Math.max(Number.isNaN(wait) ? MINUTE * 2 ** strikes : wait, SECOND), LONGEST);
  const isRefused = status === 403 || status === 429;
  const retryAfter = isRefused ? header("retry-after") : null;

  if (retryAfter) {
    const wait = /^\d+$/.test(retryAfter) ? Number(retryAfter) * SECOND : Date.parse(retryAfter) - serverNow;
    return { kind: "secondary", until: after(wait) };
  }
  if (header("x-ratelimit-remaining") === "0") {
    const wait = Number(header("x-ratelimit-reset") ?? Number.NaN) * SECOND - serverNow;
    return isRefused || wait > 0 ? { kind: "primary", until: after(wait) } : null;
  }
  const isSecondary = status === 429 || (isRefused && /rate limit|abuse/i.test(message));
  return isSecondary ? { kind: "secondary", until: after(Number.NaN) } : null;
}
