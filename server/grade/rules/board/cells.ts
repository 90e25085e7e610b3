import { z } from "zod";
import { type BoardInstance, cellStateSchema, type Entry, stateAt } from "./board";
import { verdictSchema } from "./verdicts";

/** What one run did on one instance. */
export const cellSchema = z.object({
  state: cellStateSchema,
  prediction_id: z.int().nullable(),
  verdict: verdictSchema.nullable().describe("Of a passing patch that was graded here"),
  near_copy: z.boolean(),
  cost_usd: z.number().nullable(),
});
export type Cell = z.infer<typeof cellSchema>;

export function cellsOf({ runs, control }: Entry, instance: BoardInstance, place: number): Cell[] {
  return runs.map(({ sheet, verdicts }) => {
    const state = stateAt(sheet.outcomes, place);
    const prediction_id = sheet.prediction_ids[place] || null;
    const isJudged = state === "resolved" && prediction_id !== null && !control;
    return {
      state,
      prediction_id,
      verdict: isJudged ? (verdicts.get(place) ?? "pending") : null,
      near_copy: isJudged && !instance.withheld && sheet.near_copies.includes(place),
      cost_usd: sheet.cost_usd?.[place] ?? null,
    };
  });
}
