import { z } from "zod";
import { type Component, componentSchema } from "../../../engine/task";

export const verdictSchema = z.enum(["harness_bug", "not_harness_bug"]);
export type Verdict = z.infer<typeof verdictSchema>;

export const confidenceSchema = z.enum(["high", "medium", "low"]);
export type Confidence = z.infer<typeof confidenceSchema>;

export const voteSchema = z.object({
  verdict: verdictSchema,
  component: componentSchema.nullable(),
  confidence: confidenceSchema,
  rationale: z.string(),
  quotations: z.array(z.object({ found_in: z.enum(["issue", "patch"]).nullable(), text: z.string() })),
  call_id: z.int().describe("The model call that gave it"),
});
export type Vote = z.infer<typeof voteSchema>;

export interface Tally {
  verdict: Verdict;
  component: Component | null;
  confidence: Confidence;
  split: boolean;
}

/** The first of the values that occur most. */
function commonest<Value>(values: readonly Value[]): Value {
  const count = (value: Value): number => values.filter((each) => each === value).length;
  return values.reduce((best, value) => (count(value) > count(best) ? value : best));
}

/** A tie counts as a harness bug, since a lost bug costs more than a curator's glance. */
export function tally(votes: readonly Vote[]): Tally {
  const accepting = votes.filter((vote) => vote.verdict === "harness_bug").length;
  const verdict = accepting * 2 >= votes.length ? "harness_bug" : "not_harness_bug";
  const winners = votes.filter((vote) => vote.verdict === verdict);
  const split = winners.length < votes.length;
  return {
    verdict,
    component: commonest(winners.map((vote) => vote.component)),
    confidence: split ? "low" : commonest(winners.map((vote) => vote.confidence)),
    split,
  };
}
