import { LIMITS } from "../../../engine/base";
import { refuse } from "./fields";
import { printable, type ReadItem, readItem, rejection, rejectionFor } from "./read-item";
import { type Reader, readerFor, whyUnknown } from "./recognise";
import { isReleaseRow, readReleaseRow } from "./release-row";

/** One would-be record of a data file. */
export interface Item {
  where: string;
  value: () => unknown;
  /** Given where the file's shape says what its items are. */
  reader?: Reader;
}

const MOST_STRANGERS = 1000;

export const TOO_MANY_RECORDS = `it holds more than ${LIMITS.importRecords.toLocaleString("en")} records. Split it`;

function releaseOutcome(where: string, value: object): ReadItem {
  try {
    return readReleaseRow(printable(where), value);
  } catch (error) {
    return rejectionFor(where, error);
  }
}

function examine({ where, value: parse, reader }: Item): { outcome: ReadItem; kind: "known" | "unknown" | "broken" } {
  try {
    const value = parse();
    if (isReleaseRow(value)) return { outcome: releaseOutcome(where, value), kind: "known" };
    const read = reader ?? readerFor(value);
    if (!read) return { outcome: rejection(where, whyUnknown(value)), kind: "unknown" };
    return { outcome: readItem(where, () => read(value)), kind: "known" };
  } catch (error) {
    return { outcome: rejectionFor(where, error), kind: "broken" };
  }
}

/** An outcome for each item. A file with no item of a known format is rejected once, not line by line. */
export async function* readItems(file: string, items: Iterable<Item> | AsyncIterable<Item>): AsyncGenerator<ReadItem> {
  let heldBack: ReturnType<typeof examine>[] | null = [];
  let count = 0;
  for await (const item of items) {
    if (++count > LIMITS.importRecords) refuse(TOO_MANY_RECORDS);
    const examined = examine(item);
    if (heldBack && examined.kind !== "known") {
      if (heldBack.push(examined) === MOST_STRANGERS) break;
      continue;
    }
    for (const { outcome } of [...(heldBack ?? []), examined]) yield outcome;
    heldBack = null;
  }
  if (!heldBack) return;
  const [first] = heldBack;
  if (!first) return refuse("it holds no records");
  yield first.kind === "unknown" ? { ...first.outcome, where: rejection(file, "").where } : first.outcome;
}
