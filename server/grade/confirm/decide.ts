import { z } from "zod";
import { patchVotes } from "../../../db/schema";
import { parseInput, Refusal } from "../../engine/base";
import { NO_MODEL } from "../../engine/task";
import { atomically, audit, authorise, BATCH, type Context, enqueue } from "../../platform";
import { decisionOnPatch } from "../rules/board/verdicts";
import type { PairView } from "../views/boards";
import { findPair, getPair } from "./pairs";

export const voteSchema = z
  .object({
    id: z.string(),
    decision: decisionOnPatch.nullable().describe("Null takes yours back"),
    note: z.string().trim().max(4000).default("").describe("Public, unless the instance is sealed"),
  })
  .refine(({ decision, note }) => decision !== "incorrect" || note !== "", {
    path: ["note"],
    error: "say what the patch gets wrong, since its submitter will want to know",
  });

export function voteOnPair(context: Context, input: unknown): PairView {
  authorise(context, "curator");
  const { id, decision, note } = parseInput(voteSchema, input);
  return atomically(context, () => {
    const { patch_blob, gold_blob } = findPair(context, id);
    context.db.insert(patchVotes).values({ patch_blob, gold_blob, curator: context.actor, decision, note }).run();
    audit(context, "patch.vote", id);
    return getPair(context, id);
  });
}

export function askForOpinion(context: Context, id: string): PairView {
  authorise(context, "curator");
  return atomically(context, () => {
    const title = `A passing patch for ${findPair(context, id).instance_id}`;
    if (!context.config.model) throw new Refusal("conflict", NO_MODEL);
    enqueue(context, { kind: "opine", subject: id, batch: BATCH.opinion(id), title });
    audit(context, "patch.ask", id);
    return getPair(context, id);
  });
}
