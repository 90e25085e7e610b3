import { dollars, listSome, percent, plural } from "../../../engine/base";
import type { GradeState } from "../../../engine/task";
import { type Detectable, rankLabel, SMALLEST_LEAD } from "../../../platform/rules";
import type { CellState, Measure } from "./board";
import type { Paired, Rate } from "./scores";
import type { Mean, Standing } from "./standings";

export const NOT_GRADED_HERE =
  "These results were reported by others and imported. Nothing here was graded by Bugsmith, and they are never ranked with entries that were.";

export const UNCORRECTED =
  "This test is uncorrected: it is for one pair that was chosen beforehand. The rank ranges are corrected for all pairs, so they may still overlap.";

export const RANKS_EXPLAINED =
  "A rank is a range where paired tests can't tell systems apart, after Holm's correction over all pairs.";

export const FAILED_CONTROL = "A control failed, so these rates may be wrong";

/** The gold patches must resolve everything, and the empty ones nothing. */
export const controlHolds = ({ control, resolved, total }: Pick<Standing, "control" | "resolved" | "total">): boolean =>
  resolved === (control === "gold" ? total : 0);

export const points = (difference: number): string => `${(difference * 100).toFixed(1)} points`;

export const pValue = (p: number): string => (p < 0.0001 ? "p < 0.0001" : `p = ${Number(p.toPrecision(2))}`);

export const intervalOf = ({ ci_low, ci_high }: Pick<Rate, "ci_low" | "ci_high">): string =>
  `${percent(ci_low)} to ${percent(ci_high)}`;

export const tally = ({ resolved, total }: Pick<Rate, "resolved" | "total">): string =>
  `${Number(resolved.toFixed(1))} of ${total}`;

export const stateInWords = (state: CellState | GradeState): string =>
  state === "no_prediction" ? "missing" : state.replaceAll("_", " ");

export const whole = (count: number): string => Math.round(count).toLocaleString("en");

export function duration(seconds: number): string {
  if (seconds < 120) return `${whole(seconds)} s`;
  return seconds < 7200 ? `${whole(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export const MEASURE_LOOKS: Record<Measure, { title: string; format(value: number): string }> = {
  cost_usd: { title: "Cost", format: (usd) => dollars(usd < 0.1 ? Number(usd.toPrecision(2)) : usd) },
  tokens: { title: "Tokens", format: (tokens) => (tokens < 10_000 ? whole(tokens) : `${whole(tokens / 1000)}k`) },
  seconds: { title: "Time", format: duration },
};

/** A star marks a mean that some predictions gave no figure for. */
export const meanInWords = (measure: Measure, mean: Mean): string =>
  mean ? MEASURE_LOOKS[measure].format(mean.mean) + (mean.partial ? "*" : "") : "–";

/** With nothing decided there is no rate to give, and 0% would read as a verdict. */
export function describeCorrect({ rate, confirmed, incorrect, pending }: NonNullable<Standing["correct"]>): string {
  if (pending === 0) return percent(rate);
  return confirmed + incorrect === 0 ? `${pending} pending` : `${percent(rate)} so far, ${pending} pending`;
}

/** For a link's preview, like the next. */
export function describeStanding(standing: Standing, scope: string): string {
  const rank = standing.control ? "" : `, rank ${rankLabel(standing)}`;
  return `Resolved ${percent(standing.rate)} (95% interval ${intervalOf(standing)})${rank}, on ${scope}.`;
}

export function describeBoard(entries: readonly Standing[], scope: string): string {
  const systems = entries.filter((entry) => !entry.control);
  const leaders = systems.filter((entry) => entry.rank_low === 1).map(({ name, rate }) => `${name} (${percent(rate)})`);
  const lead = leaders.length > 1 ? "Tied for first" : "First";
  return `${plural(systems.length, "system")} on ${scope}.${leaders.length > 0 ? ` ${lead}: ${listSome(leaders)}.` : ""}`;
}

export function describeDetectable({ disagreement, lead, reliable }: Detectable, total: number): string {
  if (lead === null || reliable === null) {
    return `With ${plural(total, "instance")}, no difference can be detected: that takes a lead of at least ${SMALLEST_LEAD}.`;
  }
  const gap = `${lead} instances (${points(lead / total)})`;
  if ((disagreement ?? 0) <= SMALLEST_LEAD) {
    return `Even a system that loses no instance to another must lead it by ${gap} before the paired test can tell them apart.`;
  }
  return (
    `Two systems here typically disagree on ${disagreement} of the ${total} instances. One must then lead by ${gap} ` +
    `before the paired test can tell them apart, and a true gap of ${points(reliable)} is found four times in five.`
  );
}

export function describePaired(
  a: string,
  b: string,
  { only_a, only_b, p_value, verdict, test }: Paired,
): { headline: string; reasoning: string } {
  const counts =
    test === "mcnemar"
      ? `${a} alone resolved ${plural(only_a, "instance")}, and ${b} alone ${only_b}.`
      : `Over their runs, ${a} did better on ${plural(only_a, "instance")}, and ${b} on ${only_b}.`;
  const howOften =
    p_value === 1
      ? "every time"
      : p_value < 0.001
        ? "less than once in 1,000 times"
        : `${percent(p_value)} of the time`;
  const name = test === "mcnemar" ? "exact McNemar test" : "sign-flip test on the means of each instance";
  const isTie = verdict === "no_detectable_difference";
  return {
    headline: isTie ? "No detectable difference" : `${verdict === "a_better" ? a : b} is better`,
    reasoning:
      `${counts} If they were equally good, a gap at least this large would turn up ${howOften} ` +
      `(${name}, two-sided, ${pValue(p_value)}).${isTie ? " That doesn't show that they are equal." : ""}`,
  };
}
