import type { LookupAddress } from "node:dns";
import { BlockList, isIP, type LookupFunction } from "node:net";
import { Agent, type Dispatcher, Pool, ProxyAgent, fetch as undiciFetch } from "undici";
import { messageOf } from "../base/errors";
import type { Variables } from "../ports/settings";

/** A proxy would take these for its own machine. */
const THIS_MACHINE = ["localhost", "127.0.0.0/8", "0.0.0.0", "::1"];

const setting = (env: Variables, name: string): string => env[name.toLowerCase()] || env[name] || "";

function isInRange(address: string, range: string): boolean {
  const version = isIP(address);
  const allBits = version === 4 ? 32 : 128;
  const [, first = "", bits = allBits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  if (isIP(first) !== version || Number(bits) > allBits) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const addresses = new BlockList();
  addresses.addSubnet(first, Number(bits), family);
  return addresses.check(address, family);
}

/** An entry of NO_PROXY is `*`, a domain with all under it, an address or a range, and may have a port. */
function covers(entry: string, url: URL): boolean {
  const unbracketed = (text: string): string => text.replace(/^\[(.*)\]$/, "$1");
  const [, place = entry, port] = /^(\[.*\]|[^:]+):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  if (place === "*") return true;
  const host = unbracketed(url.hostname);
  return isIP(host) ? isInRange(host, unbracketed(place)) : `.${host}`.endsWith(place.replace(/^\*?\.?/, "."));
}

/** The proxy that the variables name for an address, or null where it is asked directly. */
export function proxyFor(url: URL, env: Variables): string | null {
  const name = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const given = setting(env, name).trim();
  const exceptions =
    setting(env, "NO_PROXY")
      .toLowerCase()
      .match(/[^,\s]+/g) ?? [];
  if (!given || [...THIS_MACHINE, ...exceptions].some((entry) => covers(entry, url))) return null;
  const proxy = given.includes("://") ? given : `http://${given}`;
  // The value may hold a password, so the message doesn't repeat it.
  if (!/^https?:/i.test(proxy) || !URL.canParse(proxy))
    throw new Error(`${name} must be an http:// or https:// address`);
  return new URL(proxy).href;
}

/** Left alone, undici dials a proxy that hangs up for ever, and reports a refusal as a cancelled request. */
function tunnelsThrough(proxy: URL, options: object): Dispatcher {
  const pool = new Pool(proxy, options);
  const open = pool.connect.bind(pool);
  async function connect(target: Dispatcher.ConnectOptions): Promise<Dispatcher.ConnectData> {
    const tunnel = await open(target).catch((error: unknown) => {
      throw new Error(`the proxy failed: ${messageOf(error)}`);
    });
    if (tunnel.statusCode === 200) return tunnel;
    tunnel.socket.on("error", () => {}).destroy();
    throw new Error(`the proxy answered ${tunnel.statusCode}`);
  }
  return Object.assign(pool, { connect });
}

let dispatcher: Dispatcher | undefined;
let settings: Variables = {};

function connectingTo(addresses: LookupAddress[]): Dispatcher {
  const lookup: LookupFunction = (_name, _options, found) => found(null, addresses);
  return new Agent({ connect: { lookup, autoSelectFamily: true } });
}

/** Sets the way out for every request of this process. It is chosen for each origin, so a redirect gets its own. */
export function routeRequests(env: Variables): void {
  settings = env;
  dispatcher = new Agent({
    factory(origin) {
      const uri = proxyFor(new URL(origin), env);
      // Many proxies allow a tunnel only to port 443.
      return uri ? new ProxyAgent({ uri, proxyTunnel: false, clientFactory: tunnelsThrough }) : new Agent();
    },
  });
}

/** Use this for every request, as Node's own `fetch` ignores the proxy variables. `addresses` stand in for DNS. */
export function fetch(url: string | URL, init: RequestInit = {}, addresses?: LookupAddress[]): Promise<Response> {
  const way = addresses && !proxyFor(new URL(url), settings) ? connectingTo(addresses) : dispatcher;
  // These are the standard's objects, which undici declares under types of its own.
  const options = { ...init, dispatcher: way } as Parameters<typeof undiciFetch>[1];
  return undiciFetch(url, options) as Promise<unknown> as Promise<Response>;
}

/** fetch says only "fetch failed" or "terminated", and keeps the reason in the cause. */
export function reasonOf(error: unknown): string {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  return messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
}

/** All of a body, or null as soon as it is over the limit. */
export async function readUpTo(body: AsyncIterable<Uint8Array> | null, limit: number): Promise<Buffer | null> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > limit) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export class TimedOut extends Error {}

export interface WholeAnswer extends Pick<Response, "ok" | "status" | "headers"> {
  /** Null where it is over the size limit. */
  body: Buffer | null;
}

/** One request, bounded in time and size. With a `maxBytes` of 0, it doesn't wait for the body. */
export async function fetchWhole(
  url: string | URL,
  init: RequestInit,
  { seconds, maxBytes, signal }: { seconds: number; maxBytes: number; signal: AbortSignal },
): Promise<WholeAnswer> {
  signal.throwIfAborted();
  // On Node 20, AbortSignal.any leaks on a signal that lives long, and may lose a time-out before it fires.
  const stop = new AbortController();
  const cancel = (): void => stop.abort(signal.reason);
  const timer = setTimeout(() => stop.abort(new TimedOut(`no answer in ${seconds} s`)), seconds * 1000);
  signal.addEventListener("abort", cancel);
  try {
    const { ok, status, headers, body } = await fetch(url, { ...init, signal: stop.signal });
    return { ok, status, headers, body: maxBytes > 0 ? await readUpTo(body, maxBytes) : null };
  } catch (error) {
    throw stop.signal.reason ?? error;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", cancel);
    stop.abort();
  }
}
