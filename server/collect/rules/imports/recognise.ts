import { isObject } from "../../../engine/base";
import { readIssue, readListedIssue } from "./agentbug-smith";
import { fieldName } from "./fields";
import type { RawRecord } from "./raw-record";
import { readRow } from "./swe-bench";

export type Reader = (value: unknown) => RawRecord;

const fieldsOf = (value: unknown): Set<string> => new Set(Object.keys(isObject(value) ? value : {}).map(fieldName));

/** The reader of a record's format. It asks for little, so that a record which lacks a field is told which. */
export function readerFor(value: unknown): Reader | null {
  const present = fieldsOf(value);
  const count = (...names: string[]): number => names.filter((name) => present.has(name)).length;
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
export function whyUnknown(value: unknown): string {
  const members = isObject(value) ? Object.values(value) : [];
  const isVerdictById = members.length > 0 && members.every((member) => typeof member === "boolean");
  const kind = kindOf(value) ?? kindOf(members[0]) ?? (isVerdictById ? "results" : undefined);
  return kind
    ? `it looks like ${kind}, not an issue or an instance`
    : "it is in no known format: an issue has url, title and linked_prs, and a row has repo, base_commit and patch";
}
