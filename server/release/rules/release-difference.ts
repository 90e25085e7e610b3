import { z } from "zod";
import { groupBy } from "../../engine/base";
import { PART_LABELS, partSchema, type VersionContent } from "../../engine/task";

/** Why an instance is missing from a release, for anyone. A curator's fuller reason can name tests and quote reviews. */
export const ABSENCE_LABELS = {
  same_fix: "Another instance holds the same fix.",
  erratum: "It has an erratum.",
  unfair: "A test needs what its statement doesn't give.",
  rejected: "The curators rejected it.",
  disputed: "Its reviewers disagree.",
  awaiting_review: "It awaits a new approval.",
  unverified: "Its current version is not verified.",
  unknown: "No reason was recorded.",
};
export type Absence = keyof typeof ABSENCE_LABELS;
export const absenceSchema = z.enum(Object.keys(ABSENCE_LABELS) as Absence[]);

export const changedPartSchema = z.enum([...partSchema.options, "test_lists", "workspace", "component", "details"]);
export type ChangedPart = z.infer<typeof changedPartSchema>;

export const CHANGE_LABELS: Record<ChangedPart, string> = {
  ...PART_LABELS,
  test_lists: "test lists",
  workspace: "workspace",
  component: "component",
  details: "details",
};

export interface Released {
  content: VersionContent;
  required: { failToPass: readonly string[]; passToPass: readonly string[] };
}

const FIELDS: Record<Exclude<ChangedPart, "details">, (released: Released) => unknown> = {
  statement: ({ content }) => [content.title, content.statement, content.workspace_note],
  patch: ({ content }) => content.gold_patch_blob,
  test: ({ content }) => [content.test_patch_blob, content.test_files, content.related_tests ?? []],
  dockerfile: ({ content }) => content.dockerfile,
  test_lists: ({ required }) => [required.failToPass.toSorted(), required.passToPass.toSorted()],
  workspace: ({ content }) => content.base_commit,
  component: ({ content }) => content.component,
};

/** Empty only where the same version was run again and gave the same test lists. */
export function changedParts(before: Released, after: Released): ChangedPart[] {
  const differs = (read: (released: Released) => unknown): boolean =>
    JSON.stringify(read(before)) !== JSON.stringify(read(after));
  const parts = Object.entries(FIELDS).flatMap(([part, read]) => (differs(read) ? (part as ChangedPart) : []));
  return parts.length === 0 && differs(({ content }) => content) ? ["details"] : parts;
}

/** Such as 2026-03, in UTC. */
const monthOf = (time: string): string => time.slice(0, 7);

function monthName(month: string): string {
  return new Date(`${month}-01`).toLocaleDateString("en-GB", { month: "long", year: "numeric", timeZone: "UTC" });
}

export function dayName(day: string): string {
  return new Date(day).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });
}

/** The first day of the next month. */
export function dueAfter(time: string): string {
  const date = new Date(time);
  return new Date(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1)).toISOString().slice(0, 10);
}

/** The month, and then 2026-03.2 and so on. */
export function draftName(now: string, taken: readonly string[]): string {
  let name = monthOf(now);
  for (let number = 2; taken.includes(name); number++) name = `${monthOf(now)}.${number}`;
  return name;
}

interface Arrival {
  approved_at: string | null;
}

/** Newest month first. What was approved in another installation has no month, and comes last. */
export function byMonth<Added extends Arrival, Changed extends Arrival>(difference: {
  added: readonly Added[];
  changed: readonly Changed[];
}): { title: string; added: Added[]; changed: Changed[] }[] {
  const keyOf = ({ approved_at }: Arrival): string => monthOf(approved_at ?? "");
  const added = groupBy(difference.added, keyOf);
  const changed = groupBy(difference.changed, keyOf);
  return [...new Set([...added.keys(), ...changed.keys()])]
    .sort()
    .reverse()
    .map((month) => ({
      title: month ? `Approved in ${monthName(month)}` : "Approved elsewhere",
      added: added.get(month) ?? [],
      changed: changed.get(month) ?? [],
    }));
}

/** Such as "3 added, 1 dropped". */
export function countChanges(difference: Record<"added" | "changed" | "dropped", { length: number }>): string {
  const counts = (["added", "changed", "dropped"] as const).flatMap((kind) =>
    difference[kind].length > 0 ? `${difference[kind].length} ${kind}` : [],
  );
  return counts.join(", ") || "no change";
}
