import { clip, LIMITS, megabytes, Refusal, squeezeSpaces, unixText } from "../../../engine/base";
import { pathsInPatch, repairPatch } from "../../../engine/patch";
import { cleanTitle } from "../../../engine/task";
import { redact, redactPatch } from "../../../platform/rules";
import type { Claims, Fix, ImportedRecord, ImportFormat, Lead, Rejection, ReportedIssue } from "../lead";
import { UNKNOWN_FIX, UNKNOWN_ISSUE } from "../lead";
import type { ReleaseRow } from "../release-rows";
import { issueUrl, pullUrl, refuse } from "./fields";

/** What a format's reader found, before it is tidied and redacted. */
export interface RawRecord extends Pick<Lead, "repo" | "issues" | "fix">, Partial<Pick<Lead, "linked_pulls" | "test">> {
  format: ImportFormat;
  claims?: Partial<Omit<Claims, "facts">>;
  facts?: Record<string, string | undefined>;
  files?: ImportedRecord["files"];
  /** Keys that the record itself gives away. */
  secrets?: string[];
}

export function refuseOver(limit: number, what: string, text: string): void {
  if (Buffer.byteLength(text) > limit) refuse(`${what} is over ${megabytes(limit)}`);
}

/** An issue of which only the number is known. Without one, the pull request stands in. */
export function bareIssue(repo: string, number: number | null, pull: number | null = null): ReportedIssue {
  const standIn = pull === null ? null : pullUrl(repo, pull);
  return { ...UNKNOWN_ISSUE, number, url: number === null ? standIn : issueUrl(repo, number) };
}

export function bareFix(repo: string, pull: number | null): Fix {
  return { ...UNKNOWN_FIX, pull, url: pull === null ? null : pullUrl(repo, pull), patch: null };
}

/** Patches, by what to call each, repaired and joined. */
export function joinPatches(patches: Record<string, string | undefined>): Pick<Fix, "patch" | "paths" | "notes"> {
  const parts = Object.entries(patches).map(([name, text = ""]) => {
    refuseOver(LIMITS.patchBytes, name, text);
    const { patch, repairs } = repairPatch(text);
    const paths = pathsInPatch(patch);
    if (/^[^\n]*\r--- /.test(patch)) refuse(`${name} has CR alone for line ends. Save it with LF`);
    if (/\n\+\+\+ b\/[^\n]*\r\n/.test(patch)) repairs.push("The patch has mixed line ends, so it may not apply.");
    if (patch !== "" && paths.length === 0) refuse(`${name} is not a diff: it names no file`);
    return { patch, repairs, paths };
  });
  const patch = parts.map((part) => part.patch).join("");
  refuseOver(LIMITS.patchBytes, "the patch with its tests", patch);
  return {
    patch: patch || null,
    paths: [...new Set(parts.flatMap(({ paths }) => paths))],
    notes: [...new Set(parts.flatMap(({ repairs }) => repairs))],
  };
}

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
function recordFrom(where: string, raw: RawRecord): ImportedRecord {
  const { repo, fix, test, claims = {}, secrets = [] } = raw;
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
  const facts = Object.entries(raw.facts ?? {}).flatMap(([name, value]) =>
    value ? [[name, clip(squeezeSpaces(clean(value)), LONGEST_FACT)]] : [],
  );

  if (test) refuseOver(LIMITS.testFileBytes, "the test", test.content);
  return {
    where: printable(where),
    format: raw.format,
    lead: {
      repo,
      clone_url: `https://github.com/${repo}.git`,
      licence: null,
      issues: raw.issues.map(cleanIssue),
      fix: fix && cleanFix(fix),
      linked_pulls: [...new Set(raw.linked_pulls)],
      test: test ? { path: clean(test.path), content: clean(test.content) } : null,
    },
    claims: {
      verdict: claims.verdict ? { ...claims.verdict, rationale: clean(claims.verdict.rationale).trim() } : null,
      reproduced: claims.reproduced ?? null,
      FAIL_TO_PASS: (claims.FAIL_TO_PASS ?? []).map(clean),
      PASS_TO_PASS: (claims.PASS_TO_PASS ?? []).map(clean),
      facts: Object.fromEntries(facts),
    },
    files: (raw.files ?? []).map(({ name, text }) => ({ name: clean(name), text: clean(text) })),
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
