import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { CouldNotRun, megabytes, Refusal } from "../base";
import type { AddressRule } from "../ports/task";
import { fetch, readUpTo, reasonOf } from "./http";
import { redactCredentials } from "./tool-errors";

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 5;

/** Connect to these and to no others, as the name may resolve differently the next time. */
export async function addressesWithin(rule: AddressRule, url: URL): Promise<LookupAddress[]> {
  const addresses = await lookup(url.hostname.replace(/^\[|\]$/g, ""), { all: true }).catch(() => {
    throw new CouldNotRun("network", `${url.hostname} can't be resolved, so it is not known to be public.`);
  });
  if (/^https?:$/.test(url.protocol) && addresses.every(({ address }) => rule(address))) return addresses;
  throw new CouldNotRun("bad_input", `${url.host} is not a public address, and only an admin can name such a one.`);
}

/** As `fetch`, with the rule applied to each redirect too. */
async function fetchWithin(rule: AddressRule, address: string, init: RequestInit): Promise<Response> {
  let url = new URL(address);
  for (let hops = 0; ; hops++) {
    const response = await fetch(url, { ...init, redirect: "manual" }, await addressesWithin(rule, url));
    const location = response.headers.get("location");
    if (!location || !REDIRECTS.includes(response.status) || hops === MOST_REDIRECTS) return response;
    await response.body?.cancel();
    url = new URL(location, url);
  }
}

export interface Download {
  chunks: AsyncIterable<Uint8Array>;
  /** The server declared a gzip encoding, which fetch has undone. */
  wasUnzipped: boolean;
}

export function downloadFailure(url: string, cause: string): CouldNotRun {
  return new CouldNotRun("network", redactCredentials(`Could not download ${url}: ${cause}.`));
}

/** Streams a URL, or gives null for a 404. The signal also ends the connection, so abort it when done. */
export async function download(
  url: string,
  stallSeconds: number,
  signal: AbortSignal,
  rule?: AddressRule | null,
): Promise<Download | null> {
  const connection = new AbortController();
  signal.throwIfAborted();
  signal.addEventListener("abort", () => connection.abort(), { once: true });

  // Only waits are timed, so neither a large file nor a slow reader looks like a stall.
  async function fromServer<Result>(answer: Promise<Result>): Promise<Result> {
    const timer = setTimeout(() => connection.abort(), stallSeconds * 1000);
    try {
      return await answer;
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof CouldNotRun) throw error;
      const stall = `it timed out, with nothing received for ${stallSeconds} s`;
      throw downloadFailure(url, connection.signal.aborted ? stall : `the connection failed (${reasonOf(error)})`);
    } finally {
      clearTimeout(timer);
    }
  }

  async function* chunksOf(body: Response["body"]): AsyncGenerator<Uint8Array> {
    const reader = body?.getReader();
    while (reader) {
      const { done, value } = await fromServer(reader.read());
      if (done) return;
      yield value;
    }
  }

  const init = { headers: { "accept-encoding": "identity" }, signal: connection.signal };
  const response = await fromServer(rule ? fetchWithin(rule, url, init) : fetch(url, init));
  if (response.status === 404) return null;
  if (!response.ok) throw downloadFailure(url, `the server answered with status ${response.status}`);
  return { chunks: chunksOf(response.body), wasUnzipped: /gzip/i.test(response.headers.get("content-encoding") ?? "") };
}

const STALL_SECONDS = 60;

/** A whole file, and no more of it than the limit. */
export async function downloadFile(url: string, limit: number, signal: AbortSignal): Promise<Uint8Array> {
  const { origin, pathname } = new URL(url);
  const done = new AbortController();
  try {
    const answer = await download(url, STALL_SECONDS, AbortSignal.any([signal, done.signal]));
    if (!answer) throw new Refusal("bad_input", `There is nothing at ${origin}${pathname}.`);
    const bytes = await readUpTo(answer.chunks, limit);
    if (!bytes) throw new Refusal("bad_input", `${origin}${pathname} is over the limit of ${megabytes(limit)}.`);
    return bytes;
  } finally {
    done.abort();
  }
}
