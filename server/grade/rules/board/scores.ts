import { z } from "zod";
import {
  ALPHA,
  bootstrapIntervals,
  differencesOf,
  pairedTest,
  type Scores,
  wilsonInterval,
} from "../../../platform/rules";
import { type BoardInstance, type Entry, LETTERS } from "./board";
import { FACET_NAMES, facetsSchema, groupsOf } from "./slices";

const RESOLVED = LETTERS.resolved.charCodeAt(0);

export function scoresOf({ runs }: Entry, places: readonly number[]): Scores {
  const counts = new Uint8Array(places.length);
  for (const { outcomes } of runs.map((run) => run.sheet)) {
    for (let at = 0; at < places.length; at++) {
      if (outcomes.charCodeAt(places[at] as number) === RESOLVED) (counts[at] as number)++;
    }
  }
  return { runs: runs.length, counts };
}

/** The mean over its runs, so that repeating a run never adds instances. */
export const resolvedBy = ({ runs, counts }: Scores): number => counts.reduce((sum, count) => sum + count, 0) / runs;

export const rateOn = (entry: Entry, places: readonly number[]): number =>
  resolvedBy(scoresOf(entry, places)) / places.length;

export const rateSchema = z.object({
  resolved: z.number().describe("The mean over its runs"),
  total: z.int(),
  rate: z.number(),
  ci_low: z.number(),
  ci_high: z.number(),
});
export type Rate = z.infer<typeof rateSchema>;

/** With fewer instances resolved, or unresolved, resampling can't see how common that outcome may be. */
export const FEWEST_TO_RESAMPLE = 15;

/**
 * For systems on the same instances. Repeated runs get a bootstrap over instances. That claims too much where an
 * outcome is rare or the instances are all alike, and is then widened to take in Wilson's interval.
 */
export function ratesOf(systems: readonly Scores[]): Rate[] {
  const repeated = systems.filter(({ runs }) => runs > 1);
  const intervals = bootstrapIntervals(repeated.map(({ runs, counts }) => Float64Array.from(counts, (n) => n / runs)));
  return systems.map((scores) => {
    const resolved = resolvedBy(scores);
    const total = scores.counts.length;
    const wilson = wilsonInterval(resolved, total);
    const { low, high } = intervals[repeated.indexOf(scores)] ?? wilson;
    const isRare = Math.min(resolved, total - resolved) < FEWEST_TO_RESAMPLE;
    const widened = isRare || low === high ? wilson : { low, high };
    const ci_low = Math.min(low, widened.low);
    const ci_high = Math.max(high, widened.high);
    return { resolved, total, rate: resolved / total, ci_low, ci_high };
  });
}

/** The systems, best first, and then the controls. */
export function bestFirst(entries: readonly Entry[], places: readonly number[]): { entry: Entry; scores: Scores }[] {
  return entries
    .map((entry) => ({ entry, scores: scoresOf(entry, places) }))
    .map((scored) => ({ ...scored, resolved: resolvedBy(scored.scores), last: Number(scored.entry.control !== null) }))
    .sort((a, b) => a.last - b.last || b.resolved - a.resolved || (a.entry.name < b.entry.name ? -1 : 1));
}

const MOST_GROUPS = 12;

export const breakdownSchema = z.object({
  facet: facetsSchema.keyof(),
  groups: z.array(
    rateSchema.extend({
      value: z.string(),
      label: z.string(),
      others: z.number().nullable().describe("The mean rate of the other systems"),
    }),
  ),
});
export type Breakdown = z.infer<typeof breakdownSchema>;

/** An entry's rate in the largest groups of each facet that tells instances apart, beside the other systems' mean. */
export function breakdownOf(
  instances: readonly BoardInstance[],
  places: readonly number[],
  entry: Entry,
  others: readonly Entry[],
): Breakdown[] {
  const meanOfOthers = (some: readonly number[]): number | null =>
    others.length > 0 ? others.reduce((sum, other) => sum + rateOn(other, some), 0) / others.length : null;
  return FACET_NAMES.map((facet) => ({ facet, groups: groupsOf(instances, places, facet) }))
    .filter(({ groups }) => groups.length > 1)
    .map(({ facet, groups }) => ({
      facet,
      groups: groups.slice(0, MOST_GROUPS).map(({ value, label, places: own }) => ({
        value,
        label,
        ...(ratesOf([scoresOf(entry, own)])[0] as Rate),
        others: meanOfOthers(own),
      })),
    }));
}

/** For each place, how many of the entries resolved it in any run. */
export function countSolvers(entries: readonly Entry[], places: readonly number[]): number[] {
  const scores = entries.map((entry) => scoresOf(entry, places).counts);
  return places.map((_place, at) => scores.reduce((sum, counts) => sum + Math.sign(counts[at] ?? 0), 0));
}

export const pairedSchema = z.object({
  only_a: z.int().describe("Instances that only A resolved or, with repeated runs, resolved more often"),
  only_b: z.int(),
  p_value: z.number().describe("Two-sided, and not corrected for other comparisons"),
  verdict: z.enum(["a_better", "b_better", "no_detectable_difference"]),
  test: z.enum(["mcnemar", "sign_flip"]),
});
export type Paired = z.infer<typeof pairedSchema>;

export function comparePair(a: Scores, b: Scores): Paired {
  const differences = differencesOf(a, b);
  const p_value = pairedTest(differences);
  return {
    only_a: differences.onlyA,
    only_b: differences.onlyB,
    p_value,
    verdict: p_value > ALPHA ? "no_detectable_difference" : differences.sum > 0 ? "a_better" : "b_better",
    test: a.runs === 1 && b.runs === 1 ? "mcnemar" : "sign_flip",
  };
}

/** A's mean less B's, for each instance. */
export const leadsOf = (a: Scores, b: Scores): Float64Array =>
  Float64Array.from(a.counts, (count, at) => (count * b.runs - (b.counts[at] as number) * a.runs) / (a.runs * b.runs));

/** Resampling so few differences understates the doubt, and could contradict the exact test. */
const FEWEST_FOR_AN_INTERVAL = 20;

export const gapSchema = z.object({
  difference: z.number().describe("A's rate less B's"),
  interval: z
    .object({ low: z.number(), high: z.number() })
    .nullable()
    .describe(`95%, by a bootstrap over instances. Null if they differ on fewer than ${FEWEST_FOR_AN_INTERVAL}`),
});

export function gapOf(leads: Float64Array): z.infer<typeof gapSchema> {
  const isEnough = leads.filter(Boolean).length >= FEWEST_FOR_AN_INTERVAL;
  return {
    difference: leads.toSorted().reduce((sum, lead) => sum + lead, 0) / leads.length,
    interval: (isEnough && bootstrapIntervals([leads])[0]) || null,
  };
}
