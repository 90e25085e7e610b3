import { clip, LIMITS, Refusal, squeezeSpaces, unixText } from "../../../engine/base";
import { cleanTitle } from "../../../engine/task";
import { redact, redactPatch } from "../../../platform/rules";
import type { ImportedRecord, Rejection } from "../imported";
import type { Fix, ReportedIssue } from "../lead";
import type { ReleaseRow } from "../release-import";
import { type RawRecord, refuseOver } from "./raw-record";

export type ReadItem = ImportedRecord | ReleaseRow | Rejection;

const LONGEST_FACT = 300;
const LONGEST_PLACE = 1000;

export const printable = (text: string): string => clip(redact(text).replace(/\p{Cc}/gu, "?"), LONGEST_PLACE);

/** The JSON reader quotes the start of what it stumbled on, too little of a key to be known by its shape. */
function withoutQuotation(reason: string): string {
  return reason.replace(/unexpected text "(NaN|-?Infinity|None|True|False|')?.*"/s, (_, pythonism?: string) =>
    pythonism ? `unexpected ${pythonism}, as Python writes it` : "unexpected text",
  );
}

export function rejection(where: string, reason: string): Rejection {
  return { where: printable(where), reason: printable(withoutQuotation(reason)) };
}

/** A refusal as a rejection. Any other error is a fault of ours, and is thrown on. */
export function rejectionFor(where: string, error: unknown): Rejection {
  if (!(error instanceof Refusal)) throw error;
  const [prefix = "", line] = /^(line \d+): /.exec(error.message) ?? [];
  const isNamedAlready = where.replace(/, item \d+$/, "").endsWith(`, ${line}`);
  return rejection(where, isNamedAlready ? error.message.slice(prefix.length) : error.message);
}

// Text is redacted before it is shortened, since part of a key is no longer recognised.
function recordFrom(where: string, draft: RawRecord): ImportedRecord {
  const { repo, fix, test, claims = {}, secrets = [] } = draft;
  const clean = (text: string): string => redact(unixText(text), secrets);
  const title = (text: string | null): string | null => cleanTitle(clean(text ?? "")) || null;

  const cleanIssue = (issue: ReportedIssue): ReportedIssue => {
    refuseOver(LIMITS.issueBytes, "the issue", (issue.title ?? "") + issue.body);
    return { ...issue, title: title(issue.title), body: clean(issue.body).trim(), labels: issue.labels.map(clean) };
  };
  const cleanFix = (given: Fix): Fix => {
    const patch = given.patch && redactPatch(given.patch, secrets);
    const notes = patch === given.patch ? given.notes : [...given.notes, "Redacted keys in the patch."];
    return {
      ...given,
      title: title(given.title),
      paths: given.paths.map((path) => redact(path, secrets)),
      notes,
      patch,
    };
  };
  const facts = Object.entries(draft.facts ?? {}).flatMap(([name, value]) =>
    value ? [[name, clip(squeezeSpaces(clean(value)), LONGEST_FACT)]] : [],
  );

  if (test) refuseOver(LIMITS.testFileBytes, "the test", test.content);
  return {
    where: printable(where),
    format: draft.format,
    lead: {
      repo,
      clone_url: `https://github.com/${repo}.git`,
      licence: null,
      issues: draft.issues.map(cleanIssue),
      fix: fix && cleanFix(fix),
      linked_pulls: [...new Set(draft.linked_pulls)],
      test: test ? { path: clean(test.path), content: clean(test.content) } : null,
    },
    claims: {
      verdict: claims.verdict ? { ...claims.verdict, rationale: clean(claims.verdict.rationale).trim() } : null,
      reproduced: claims.reproduced ?? null,
      FAIL_TO_PASS: (claims.FAIL_TO_PASS ?? []).map(clean),
      PASS_TO_PASS: (claims.PASS_TO_PASS ?? []).map(clean),
      facts: Object.fromEntries(facts),
    },
    files: (draft.files ?? []).map(({ name, text }) => ({ name: clean(name), text: clean(text) })),
  };
}

/** Every format's record leaves by this way, so none can miss the limits or the redaction. */
export function readItem(where: string, read: () => RawRecord): ReadItem {
  try {
    return recordFrom(where, read());
  } catch (error) {
    return rejectionFor(where, error);
  }
}
