import { setImmediate as nextTurn } from "node:timers/promises";
import type { StoredRow } from "../../../db/snapshot";
import { MEGABYTE } from "../../engine/base";
import type { BlobStore } from "../../engine/ports";

const HASH_LENGTH = 64;
const TURN_MS = 10;
const OPENS_JSON = /^\s*[[{]/;
const SNIFFED_BYTES = 16;

export const hashesIn = (text: string): string[] => text.match(/(?<![0-9a-f])[0-9a-f]{64}(?![0-9a-f])/g) ?? [];

async function* piecesIfJson(blobs: BlobStore, hash: string): AsyncGenerator<string> {
  const size = blobs.sizeOf(hash);
  const read = async (start: number, length: number): Promise<string> =>
    Buffer.from(await blobs.readRange(hash, start, Math.min(size, start + length))).toString("latin1");
  if (!OPENS_JSON.test(await read(0, SNIFFED_BYTES))) return;
  for (let start = 0; start < size; start += MEGABYTE) yield await read(start, MEGABYTE + HASH_LENGTH);
}

/**
 * Those of the stored blobs whose hash is nowhere: in no text of any row, nor in any JSON blob that can be reached
 * from one. It knows nothing of what a column or a field means, so no new kind of reference can escape it.
 */
export async function findUnmentioned(
  rows: Iterable<StoredRow>,
  blobs: BlobStore,
  stored: Iterable<string>,
  signal: AbortSignal,
): Promise<Set<string>> {
  const unmentioned = new Set(stored);
  async function follow(hashes: readonly string[]): Promise<void> {
    for (const hash of hashes) {
      if (!unmentioned.delete(hash)) continue;
      for await (const piece of piecesIfJson(blobs, hash)) await follow(hashesIn(piece));
    }
  }

  let turnEnds = 0;
  for (const { values } of rows) {
    await follow(Object.values(values).flatMap((value) => (typeof value === "string" ? hashesIn(value) : [])));
    if (performance.now() < turnEnds) continue;
    // A worker's heartbeat shares this thread.
    await nextTurn();
    signal.throwIfAborted();
    turnEnds = performance.now() + TURN_MS;
  }
  return unmentioned;
}
