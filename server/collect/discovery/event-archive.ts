import { createReadStream } from "node:fs";
import { addAbortSignal, pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { CouldNotRun, messageOf, plural } from "../../engine/base";
import { download, downloadFailure, redactCredentials } from "../../engine/host";
import type { AddressRule, Task } from "../../engine/ports";
import { type ArchiveHour, scanHour } from "../rules/github/archive-hour";

const STALL_SECONDS = 60;
/** Large enough that trips to zlib's thread cost little, and small enough to scan in milliseconds. */
const CHUNK_BYTES = 256 * 1024;

const isUrl = (location: string): boolean => /^https?:\/\//i.test(location);
const isPlain = (path: string): boolean => /\.jsonl?$/i.test(path);

function unzipped(packed: Readable): Readable {
  // An error on either side destroys the last stream, and so reaches its reader.
  return pipeline(packed, createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
}

async function openHour(
  location: string,
  stallSeconds: number,
  signal: AbortSignal,
  rule?: AddressRule | null,
): Promise<Readable | null> {
  if (!isUrl(location)) {
    const file = createReadStream(location, { highWaterMark: CHUNK_BYTES, signal });
    return isPlain(location) ? file : unzipped(file);
  }
  const { pathname } = new URL(location);
  const found = await download(location, stallSeconds, signal, rule);
  if (!found) return null;
  const body = Readable.from(found.chunks, { objectMode: false, highWaterMark: CHUNK_BYTES });
  return isPlain(pathname) || found.wasUnzipped ? body : unzipped(body);
}

function badInput(location: string, cause: string): CouldNotRun {
  return new CouldNotRun("bad_input", redactCredentials(`Could not read ${location}: ${cause}.`));
}

function explain(error: unknown, location: string): unknown {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (syscall || code === "ERR_INVALID_URL") return badInput(location, messageOf(error));
  if (!code?.startsWith("Z_")) return error;
  const cause = code === "Z_BUF_ERROR" ? "the gzip is cut off" : `it is corrupt or not gzip (${messageOf(error)})`;
  // A download may have been damaged on its way, so another attempt may work.
  return isUrl(location) ? downloadFailure(location, cause) : badInput(location, cause);
}

/** Streams an hour of GH Archive from a URL or a path. Null where there is no such file. */
export async function readArchiveHour(
  location: string,
  keywords: readonly string[],
  { signal }: Pick<Task, "signal">,
  rule?: AddressRule | null,
  stallSeconds = STALL_SECONDS,
): Promise<ArchiveHour | null> {
  signal.throwIfAborted();
  // Closes the file or the connection, however the reading ends.
  const reading = new AbortController();
  const stop = (): void => reading.abort();
  signal.addEventListener("abort", stop);
  try {
    const bytes = await openHour(location, stallSeconds, reading.signal, rule);
    if (!bytes) return null;
    const hour = await scanHour(addAbortSignal(reading.signal, bytes), keywords);
    if (hour.events > 0) return hour;
    throw badInput(location, `it holds no GitHub events (${plural(hour.unreadable, "unreadable line")})`);
  } catch (error) {
    signal.throwIfAborted();
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
    throw explain(error, location);
  } finally {
    signal.removeEventListener("abort", stop);
    stop();
  }
}
