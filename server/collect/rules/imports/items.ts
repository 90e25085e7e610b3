import { isObject, LIMITS } from "../../../engine/base";
import { readIssue, readListedIssue } from "./agentbug-smith";
import { fieldName, refuse } from "./fields";
import { printable, type RawRecord, type ReadItem, readItem, rejection, rejectionFor } from "./records";
import { isReleaseRow, readReleaseRow } from "./release-row";
import { readMultiRow, readRow } from "./swe-bench";

export type Reader = (value: unknown) => RawRecord;

const fieldsOf = (value: unknown): Set<string> => new Set(Object.keys(isObject(value) ? value : {}).map(fieldName));

/** The reader of a record's format. It asks for little, so that a record which lacks a field is told which. */
function readerFor(value: unknown): Reader | null {
  const present = fieldsOf(value);
  const count = (...names: string[]): number => names.filter((name) => present.has(name)).length;
  if (count("org", "base", "resolvedissues") >= 2) return readMultiRow;
  if (count("repo", "basecommit", "problemstatement", "testpatch") >= 2) return readRow;
  if (count("linkedprs", "aijudgment") >= 1 || count("number", "title", "url", "body") >= 3) {
    return (issue) => readIssue(issue, "agentbug_smith_issue");
  }
  return count("repo", "issuenumber", "prnumber") >= 2 ? readListedIssue : null;
}

const OTHER_KINDS: [kind: string, fields: string[]][] = [
  ["predictions", ["modelpatch", "testresult"]],
  ["results", ["resolvedids", "resolved", "results", "verdict"]],
  ["a trajectory", ["messages", "trajectory", "role"]],
  ["one file of an instance folder (import the whole folder)", ["f2psucceeded", "usagedelta", "buggycommit"]],
];

function kindOf(value: unknown): string | undefined {
  const present = fieldsOf(value);
  return OTHER_KINDS.find(([, names]) => names.some((name) => present.has(name)))?.[0];
}

/** An object of records. OpenHands' output is not one, though it holds the row that it answers. */
export function isKeyedById(value: unknown): boolean {
  return isObject(value) && !readerFor(value) && !kindOf(value) && Object.values(value).some(readerFor);
}

/** Why a value that no reader takes is turned away, with what it looks like where that can be told. */
function whyUnknown(value: unknown): string {
  const members = isObject(value) ? Object.values(value) : [];
  const isVerdictById = members.length > 0 && members.every((member) => typeof member === "boolean");
  const kind = kindOf(value) ?? kindOf(members[0]) ?? (isVerdictById ? "results" : undefined);
  return kind
    ? `it looks like ${kind}, not an issue or an instance`
    : "it is in no known format: an issue has url, title and linked_prs, and a row has repo, base_commit and patch";
}

/** One would-be record of a data file. */
export interface Item {
  where: string;
  value: () => unknown;
  /** Given where the file's shape says what its items are. */
  reader?: Reader;
}

const MOST_STRANGERS = 1000;

export const TOO_MANY_RECORDS = `it holds more than ${LIMITS.importRecords.toLocaleString("en")} records. Split it`;

function examine({ where, value: parse, reader }: Item): { read: ReadItem; kind: "known" | "unknown" | "broken" } {
  let kind: "known" | "broken" = "broken";
  try {
    const value = parse();
    kind = "known";
    if (isReleaseRow(value)) return { read: readReleaseRow(printable(where), value), kind };
    const read = reader ?? readerFor(value);
    if (!read) return { read: rejection(where, whyUnknown(value)), kind: "unknown" };
    return { read: readItem(where, () => read(value)), kind };
  } catch (error) {
    return { read: rejectionFor(where, error), kind };
  }
}

/** What each item is read as. A file with no item of a known format is rejected once, not line by line. */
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
    for (const { read } of [...(heldBack ?? []), examined]) yield read;
    heldBack = null;
  }
  if (!heldBack) return;
  const [first] = heldBack;
  if (!first) return refuse("it holds no records");
  yield first.kind === "unknown" ? { ...first.read, where: printable(file) } : first.read;
}
