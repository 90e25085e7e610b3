import { LIMITS } from "../../../engine/base";
import type { TableKind } from "./table";

/** The documented titles of each field, as `wordsOf` leaves them. Where a sheet has several, the earliest wins. */
const TITLES = {
  instance: "instance id, instance, id, url, link, issue url, pr url",
  number: "issue, pr, number, issue number, pr number",
  repo: "repo, repository",
  reviewer: "reviewer, curator, annotator, rater, user id",
  decision: "decision, verdict, label, keep, approved",
  exclusion: "filter out",
  ruling: "final",
  note: "note, notes, comment, comments, underspecified notes, false negative notes, other notes, difficulty notes",
  underspecified: "underspecified",
  unfair_tests: "unfair tests, false negative",
  other_issues: "other major issues",
  reported_failure: "reported failure",
  component: "component",
  difficulty: "difficulty",
  date: "reviewed at, date",
  seconds: "seconds",
  version: "version",
  fingerprint: "fingerprint",
  kind: "review kind",
  blind: "blind",
  withdrawn: "withdrawn",
  exported: "bugsmith review",
  unused: "underspecified problematic, false negative problematic",
};
export type Field = keyof typeof TITLES;

const FIELDS = new Map(
  Object.entries(TITLES).flatMap(([field, titles]) =>
    titles.split(", ").map((title, rank) => [title.replaceAll(" ", ""), { field: field as Field, rank }] as const),
  ),
);

/** Whatever its case and punctuation, and without a hint such as "(yes/no)" or "(0-3)". */
export function wordsOf(title: string): string[] {
  const plain = title.slice(0, 200).replace(/\((?:[^()]*\/[^()]*|\d\s*(?:-|–|to)\s*\d|optional|utc)\)|\by\/n\b/gi, " ");
  return plain.toLowerCase().match(/[\p{L}\p{M}]+|\p{N}+/gu) ?? [];
}

const lookUp = (words: readonly string[]) => FIELDS.get(words.join(""));

export const fieldOf = (title: string): Field | null => lookUp(wordsOf(title))?.field ?? null;

export const rankOf = (title: string): number => lookUp(wordsOf(title))?.rank ?? 0;

export const namesInstance = (field: Field | null): boolean => field === "instance" || field === "number";

export const LABEL_SHEET: TableKind = {
  scoreHeader(titles) {
    const fields = titles.map(fieldOf);
    return fields.some(namesInstance) ? fields.filter(Boolean).length : 0;
  },
  needs: "a column titled instance_id or URL, or repo and number, and a column of decisions",
  limits: { bytes: LIMITS.labelSheetBytes, rows: LIMITS.labelSheetRows, columns: LIMITS.labelSheetColumns },
};

const SHARED: readonly Field[] = [
  "instance",
  "number",
  "repo",
  "version",
  "fingerprint",
  "exported",
  "ruling",
  "unused",
];

/** A title such as "Ada's notes", "label_2" or "Decision (Ada)": a field, and whose it is. */
export function ownedFieldOf(title: string): { field: Field; owner: string } | null {
  const words = wordsOf(title.replace(/['’]s\b/i, ""));
  const splits = words.slice(1).flatMap((_word, index) => [
    { known: words.slice(index + 1), rest: words.slice(0, index + 1) },
    { known: words.slice(0, -index - 1), rest: words.slice(-index - 1) },
  ]);
  const readings = splits.flatMap(({ known, rest }) => {
    const field = lookUp(known)?.field;
    return field && !SHARED.includes(field) ? { field, owner: rest.join(" ") } : [];
  });
  // "Reviewer 1 notes" holds notes, and no reviewer.
  const reading = readings.find(({ field }) => field !== "reviewer") ?? readings[0];
  return reading ? { ...reading, owner: reading.owner.replace(/^(reviewer|curator|annotator|rater) /, "") } : null;
}
