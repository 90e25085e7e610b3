import { setImmediate as nextTurn } from "node:timers/promises";
import type { StoredRow, Values } from "../../../db/snapshot";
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

/** A blob that must exist. */
export interface Reference {
  hash: string;
  /** The row and column that lead to it. */
  owner: string;
}

/** A column or a field that is named so refers to a blob. Only the exceptions are listed below. */
const NAMES_A_BLOB = /(^|_)blob$/;

/** Columns in which every hash is a blob's, in the rows that pass the test. */
const ALSO_HOLD_BLOBS: Record<string, (row: Values) => boolean> = {
  "rounds.files": () => true,
  "edits.changes": () => true,
  "audit_log.detail": ({ action }) => String(action).startsWith("board."),
};

/** JSON that Bugsmith wrote, which refers to blobs in turn. Any other blob may be someone else's text. */
const DOCUMENTS: Record<string, (row: Values) => boolean> = {
  "reports.report_blob": () => true,
  "judgments.report_blob": () => true,
  "rounds.draft_blob": () => true,
  "guards.bugs_blob": () => true,
  "jobs.subject": ({ subject }) => String(subject).includes('"json_blob":'),
};

/** A guard that is run from an export knows the gold patch's hash, and needs no more of it. */
const NAMED_BUT_NOT_NEEDED: Record<string, string> = { "guards.bugs_blob": "gold_patch_blob" };

/** Beside its key, these tell a reader what a row is about. */
const LABELS = ["instance_id", "candidate_id", "submission_id", "prediction_id", "version", "release"];

function namedBlobsIn(value: unknown, name: string, ignored?: string): string[] {
  if (typeof value === "string") return NAMES_A_BLOB.test(name) && value.length === 64 ? hashesIn(value) : [];
  if (value === null || typeof value !== "object") return [];
  return Object.entries(value).flatMap(([key, item]) => (key === ignored ? [] : namedBlobsIn(item, key, ignored)));
}

function describeRow({ table, key, values }: StoredRow): string {
  const shown = (column: string): string => String(values[column]).replace(/^([0-9a-f]{12})[0-9a-f]{52}$/, "$1");
  const label = LABELS.find((column) => values[column] && !key.includes(column));
  return `${table} ${key.map(shown).join(" ")}${label ? ` (${label.replace(/_id$/, "")} ${shown(label)})` : ""}`;
}

/**
 * Every blob that these rows need. A hash alone doesn't say that a blob by that name should exist, so finding a lost
 * one takes rules. Nothing is ever deleted by them, and the tests hold them to the search that needs none.
 */
export function* allReferences(
  rows: Iterable<StoredRow>,
  readIfWhole: (hash: string) => string | null,
): Generator<Reference> {
  for (const row of rows) {
    for (const [column, text] of Object.entries(row.values)) {
      if (typeof text !== "string") continue;
      const place = `${row.table}.${column}`;
      const isJson = row.json.has(column) || (place === "jobs.subject" && text.startsWith("{"));
      const own = ALSO_HOLD_BLOBS[place]?.(row.values)
        ? hashesIn(text)
        : namedBlobsIn(isJson ? JSON.parse(text) : text, column);
      const inner = (DOCUMENTS[place]?.(row.values) ? own : []).flatMap((hash) =>
        namedBlobsIn(JSON.parse(readIfWhole(hash) ?? "null"), "", NAMED_BUT_NOT_NEEDED[place]),
      );
      for (const hash of [...own, ...inner]) yield { hash, owner: `${column} of ${describeRow(row)}` };
    }
  }
}
