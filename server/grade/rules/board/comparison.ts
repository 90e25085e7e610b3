import { z } from "zod";
import { ALPHA, bootstrapIntervals, differencesOf, pairedTest, type Scores } from "../../../platform/rules";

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
export const FEWEST_FOR_AN_INTERVAL = 20;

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
