import { z } from "zod";
import { changesSchema, componentSchema } from "../../engine/task";
import { verdictSchema } from "./judge";

export const originSchema = z.enum(["starter", "added", "discovered", "imported", "mined"]);
export type Origin = z.infer<typeof originSchema>;

/** A starter or an added bug came with its own inputs, and runs whatever triage says of it. */
export const awaitsKeeping = (origin: Origin): boolean => origin !== "starter" && origin !== "added";

export const triageDecisionSchema = z
  .enum(["keep", "drop", "unusable"])
  .describe("drop: not a harness bug. unusable: dropped for another reason, which doesn't count against the judge");
export type TriageDecision = z.infer<typeof triageDecisionSchema>;

export const triageShowSchema = z.enum(["open", "undecided", "kept", "dropped", "unusable", "all"]);

export const verdictFilterSchema = z.enum([...verdictSchema.options, "split", "audited", "unjudged"]);

export const MOST_IN_TRIAGE = 1000;

export const triageFilterSchema = z.object({
  q: z.string().max(300).default("").describe('Words, or "a phrase", in the issue, the patch or the rationale'),
  show: triageShowSchema.default("open"),
  verdict: verdictFilterSchema.optional(),
  component: componentSchema.optional(),
  changes: changesSchema.optional(),
  origin: originSchema.optional(),
  repo: z.string().optional(),
  prompt: z.string().optional().describe("With model: take verdicts from this prompt version, not the newest"),
  model: z.string().optional(),
  with_repos: z
    .union([z.boolean(), z.stringbool()], "must be true or false")
    .default(true)
    .describe("False leaves `repos` empty"),
  limit: z.coerce.number<number>().int().min(1).max(MOST_IN_TRIAGE).default(100),
  offset: z.coerce.number<number>().int().min(0).default(0),
});
export type TriageFilter = z.infer<typeof triageFilterSchema>;

/** Whatever is typed, as an FTS5 query that wants every word or quoted phrase, and has no operators. */
export function searchQuery(typed: string): string | null {
  const terms = [...typed.replace(/\p{Cc}/gu, " ").matchAll(/"([^"]*)"|[^\s"]+/g)]
    .filter(([term]) => /[\p{L}\p{N}]/u.test(term))
    .map(([term, phrase]) => (phrase === undefined ? `"${term}"*` : term));
  return terms.length > 0 ? terms.join(" ") : null;
}
