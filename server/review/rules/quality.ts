import { z } from "zod";
import { DAY_MS } from "../../engine/base";
import { topicSchema } from "./agreement";

export const PROGRESS_WORDS = {
  unreviewed: "Not yet reviewed",
  under_review: "Under review",
  disputed: "Disputed",
  approved: "Approved",
  rejected: "Rejected",
  unverified: "Not verified",
  replaced: "Earlier version",
};
export type Progress = keyof typeof PROGRESS_WORDS;
export const progressSchema = z.enum(Object.keys(PROGRESS_WORDS) as Progress[]);

export const showSchema = z.enum([
  "reviews",
  "timed",
  "blind",
  "settled",
  "waiting",
  "unreviewed",
  "under_review",
  "disputed",
  "compared",
  "disagreements",
]);
export type QualityFilter = z.infer<typeof showSchema>;

export const MOST_LISTED = 50;

/** Names the reviews behind one figure. */
export const reviewFilterSchema = z.object({
  show: showSchema.default("reviews"),
  reviewer: z.string().optional(),
  other: z.string().optional().describe("The second of a pair, with `compared` or `disagreements`"),
  topic: topicSchema.default("decision"),
  answer: z.string().optional().describe("To the topic"),
  from: z.iso.date().optional().describe("The first day, in UTC"),
  to: z.iso.date().optional().describe("The last day"),
  page: z.coerce.number<number>().int().min(1).default(1).describe(`Of ${MOST_LISTED} versions`),
});
export type ReviewFilter = z.infer<typeof reviewFilterSchema>;

const FEWEST_DAYS = 14;

export const periodUnitSchema = z.enum(["day", "week", "month"]);
type PeriodUnit = z.infer<typeof periodUnitSchema>;

/** Days in UTC, both included. */
interface Period {
  from: string;
  to: string;
}

const dayAt = (milliseconds: number): string => new Date(milliseconds).toISOString().slice(0, 10);

export function isWithin(at: string, { from, to }: Partial<Period>): boolean {
  const day = at.slice(0, 10);
  return (!from || day >= from) && (!to || day <= to);
}

function periodAround(milliseconds: number, unit: PeriodUnit): [first: number, last: number] {
  const date = new Date(milliseconds);
  const year = date.getUTCFullYear();
  const month = date.getUTCMonth();
  if (unit === "month") return [Date.UTC(year, month, 1), Date.UTC(year, month + 1, 0)];
  if (unit === "day") return [milliseconds, milliseconds];
  const monday = milliseconds - ((date.getUTCDay() + 6) % 7) * DAY_MS;
  return [monday, monday + 6 * DAY_MS];
}

/** Unbroken periods that cover these moments and today, in a unit that keeps them few. */
export function periodsOver(moments: readonly string[], now: string): { unit: PeriodUnit; periods: Period[] } {
  const days = [...new Set([...moments, now].map((at) => at.slice(0, 10)))].map(Date.parse);
  const last = Math.max(...days);
  const first = Math.min(...days, last - (FEWEST_DAYS - 1) * DAY_MS);
  const span = (last - first) / DAY_MS;
  const unit = span < 45 ? "day" : span < 45 * 7 ? "week" : "month";

  const periods: Period[] = [];
  for (let next = first; next <= last; ) {
    const [from, to] = periodAround(next, unit);
    periods.push({ from: dayAt(from), to: dayAt(to) });
    next = to + DAY_MS;
  }
  return { unit, periods };
}

export function median(values: readonly number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  const below = sorted[Math.floor(middle)];
  const above = sorted[Math.ceil(middle)];
  return below === undefined || above === undefined ? null : (below + above) / 2;
}

export function timeLabel(seconds: number | null): string {
  if (seconds === null) return "not timed";
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  return `${Math.floor(whole / 60)} min${whole % 60 ? ` ${whole % 60} s` : ""}`;
}
