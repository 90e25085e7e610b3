import type { IncomingHttpHeaders } from "node:http";
import { BlockList, isIP, isIPv6 } from "node:net";

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/i;
const PROXY_HEADER = /^(forwarded|via|x-forwarded-.*|x-real-ip|cf-connecting-ip|true-client-ip)$/;

export function isLoopback(host: string): boolean {
  return host === "::1" || LOOPBACK.test(host);
}

export interface Site {
  /** There are no accounts, so whoever gets past the gate is the operator. */
  isSolo: boolean;
  bindsBeyondLoopback: boolean;
  publicUrl: string | null;
}

/**
 * A web page can reach the server through its reader's browser, by pointing its own name at 127.0.0.1 or by posting
 * across sites, and a proxy can pass the whole world off as loopback. Their headers give them away.
 */
export function whyForeign(
  { headers, httpVersion }: { headers: IncomingHttpHeaders; httpVersion: string },
  { isSolo, bindsBeyondLoopback, publicUrl }: Site,
): string | null {
  // With no settings, nginx adds no header, but speaks HTTP/1.0.
  if (isSolo && (httpVersion === "1.0" || Object.keys(headers).some((name) => PROXY_HEADER.test(name)))) {
    return "Bugsmith has no accounts, so it doesn't answer through a proxy. Add one with `bugsmith user add`.";
  }
  const host = (headers.host ?? "").toLowerCase();
  const name = host.replace(/:\d+$/, "");
  const isPublicName = publicUrl !== null && name === new URL(publicUrl).hostname;
  if (!LOOPBACK.test(name) && !isPublicName && !bindsBeyondLoopback) {
    return isSolo
      ? "Bugsmith answers only to localhost and 127.0.0.1."
      : "Bugsmith answers only to localhost, 127.0.0.1 and the name in BUGSMITH_PUBLIC_URL.";
  }
  const origin = headers.origin?.toLowerCase();
  if (origin === undefined || origin === publicUrl || (!isPublicName && origin === `http://${host}`)) return null;
  return `Bugsmith refuses requests from other origins.${isSolo ? "" : " Behind a proxy, set BUGSMITH_PUBLIC_URL."}`;
}

const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** Reads X-Forwarded-For from its end, and only past trusted proxies, since a client can write anything at its start. */
export function clientAddress(peer: string, forwardedFor: string | undefined, proxies: readonly string[]): string {
  const trusted = new BlockList();
  for (const proxy of proxies) {
    const [address = "", bits] = proxy.split("/");
    if (bits) trusted.addSubnet(address, Number(bits), familyOf(address));
    else trusted.addAddress(address, familyOf(address));
  }
  let address = peer;
  for (const hop of (forwardedFor?.split(",") ?? []).map((text) => text.trim()).reverse()) {
    if (!trusted.check(address, familyOf(address)) || !isIP(hop)) break;
    address = hop;
  }
  return address.replace(/^::ffff:(?=\d+\.)/, "");
}

/** An error in the shape that a procedure gives, for a request that reaches none. */
export function errorBody(pathname: string, status: number, code: string, message: string): object {
  const error = { defined: false, code, status, message };
  return pathname.startsWith("/api/rpc/") ? { json: error } : error;
}

export function refusal(pathname: string, status: number, code: string, message: string): Response {
  return Response.json(errorBody(pathname, status, code, message), { status });
}

/** Next reads the nonce from this policy, and puts it on its own scripts. */
function contentSecurityPolicy(nonce: string, isDev: boolean): string {
  return [
    "default-src 'none'",
    // Reloading pages as they change takes eval, styles of its own and a socket.
    `script-src 'nonce-${nonce}' 'strict-dynamic'${isDev ? " 'unsafe-eval'" : ""}`,
    `style-src 'self' ${isDev ? "'unsafe-inline'" : `'nonce-${nonce}'`}`,
    // React renders `style` as an attribute, which can't carry a nonce. It can load nothing that the rest forbids.
    "style-src-attr 'unsafe-inline'",
    `connect-src 'self'${isDev ? " ws:" : ""}`,
    "img-src 'self' data:",
    "font-src 'self'",
    "form-action 'self'",
    "object-src 'none'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}

export function securityHeaders(nonce: string, isDev: boolean): Record<string, string> {
  return {
    "content-security-policy": contentSecurityPolicy(nonce, isDev),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
  };
}

const WINDOW_MS = 60_000;

/** Counts a request. Gives the seconds that its sender must wait, or 0. */
export type RateLimit = (accountId: string | null, address: string) => number;

/** One subscriber has a whole /64 of IPv6 addresses. */
function networkOf(address: string): string {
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
