import { CouldNotRun } from "../base/errors";
import type { AddressRule } from "../ports/places";
import { fetchWithin } from "./address-rule";
import { fetch, reasonOf } from "./http";
import { redactCredentials } from "./tool-errors";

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
