import { isIPv6 } from "node:net";

const WINDOW_MS = 60_000;

/** Counts a request. Gives the seconds that its sender must wait, or 0. */
export type RateLimit = (accountId: string | null, address: string) => number;

/** One subscriber has a whole /64 of IPv6 addresses. */
export function networkOf(address: string): string {
  if (!isIPv6(address)) return address;
  const [head = [], tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return groups
    .slice(0, 4)
    .map((group) => Number.parseInt(group, 16).toString(16))
    .join(":");
}

/** An account has an allowance of its own, so nobody who shares its address can use it up. */
export function createRateLimit(requestsAMinute: number): RateLimit {
  if (requestsAMinute === 0) return () => 0;
  const windows = new Map<string, { ends: number; requests: number }>();
  return (accountId, address) => {
    const now = performance.now();
    // A map keeps its order, so the windows that have ended come first.
    for (const [sender, { ends }] of windows) {
      if (ends > now) break;
      windows.delete(sender);
    }
    const sender = accountId ?? networkOf(address);
    const window = windows.get(sender) ?? { ends: now + WINDOW_MS, requests: 0 };
    windows.set(sender, window);
    return ++window.requests > requestsAMinute ? Math.ceil((window.ends - now) / 1000) : 0;
  };
}
