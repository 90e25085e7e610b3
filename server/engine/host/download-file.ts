import { Refusal } from "../base/errors";
import { megabytes } from "../base/limits";
import { download } from "./download";
import { readUpTo } from "./http";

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
