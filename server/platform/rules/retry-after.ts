/** GitHub's longest window is an hour, and a server that means more will say so again then. */
export const LONGEST_PAUSE_MS = 61 * 60_000;

const CLOCKS_AGREE_MS = 5000;

type Header = (name: string) => string | null;

/** How long it is until a time that a server names, by that server's own clock. */
export function waitUntil(time: number, header: Header, now: number): number | null {
  const skew = Date.parse(header("date") ?? "") - now;
  return withinCeiling(time - (Math.abs(skew) > CLOCKS_AGREE_MS ? now + skew : now));
}

function withinCeiling(wait: number): number | null {
  return Number.isNaN(wait) ? null : Math.min(Math.max(wait, 0), LONGEST_PAUSE_MS);
}

/** The wait that an answer's Retry-After asks for, in seconds or as a date. Null if it has none that can be read. */
export function retryAfterMs(header: Header, now = Date.now()): number | null {
  const asked = header("retry-after") ?? "";
  return /^-?[\d.]+$/.test(asked) ? withinCeiling(Number(asked) * 1000) : waitUntil(Date.parse(asked), header, now);
}
