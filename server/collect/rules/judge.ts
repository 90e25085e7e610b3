import { z } from "zod";
import { componentSchema } from "../../engine/task";
import { wilsonInterval } from "../../platform/rules";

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

/** The first of the values that occur most. */
function commonest<Value>(values: readonly Value[]): Value {
  const count = (value: Value): number => values.filter((each) => each === value).length;
  return values.reduce((best, value) => (count(value) > count(best) ? value : best));
}

/** A tie counts as a harness bug, since a lost bug costs more than a curator's glance. */
export function tally(votes: readonly Vote[]): Pick<Vote, "verdict" | "component" | "confidence"> & { split: boolean } {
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

/** Of the candidates that curators kept or dropped, how many they kept. */
export interface Checked {
  kept: number;
  decided: number;
}

interface JudgeCounts {
  accepted: number;
  rejected: number;
  ofAccepted: Checked;
  /** Only rejections in the random sample: those that curators chose to open would flatter or wrong the judge. */
  ofAudited: Checked;
}

export const estimateSchema = z.object({ value: z.number(), low: z.number(), high: z.number() });
export type Estimate = z.infer<typeof estimateSchema>;

function shareKept({ kept, decided }: Checked): Estimate | null {
  return decided === 0 ? null : { value: kept / decided, ...wilsonInterval(kept, decided) };
}

export function precisionOf(counts: JudgeCounts): Estimate | null {
  return shareKept(counts.ofAccepted);
}

/** Scales each sample up to its class. Each end of the interval joins the two Wilson ends that push it furthest. */
export function recallOf({ accepted, rejected, ofAccepted, ofAudited }: JudgeCounts): Estimate | null {
  const right = shareKept(ofAccepted);
  const missed = shareKept(ofAudited);
  if (right && rejected === 0 && ofAccepted.kept > 0) return shareKept({ ...ofAccepted, decided: ofAccepted.kept });
  if (missed && accepted === 0 && ofAudited.kept > 0) return shareKept({ kept: 0, decided: ofAudited.kept });
  if (!right || !missed || ofAccepted.kept + ofAudited.kept === 0) return null;
  const recall = (found: number, lost: number): number => (found * accepted) / (found * accepted + lost * rejected);
  return {
    value: recall(right.value, missed.value),
    low: recall(right.low, missed.high),
    high: recall(right.high, missed.low),
  };
}
