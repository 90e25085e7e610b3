import { z } from "zod";
import { reviews } from "../../../db/schema";
import { parseInput, Refusal } from "../../domain/errors";
import { decisionSchema } from "../../domain/states";
import type { InstanceView } from "../../views/instances";
import { atomically, audit, type Context } from "../context";
import { newestVerification } from "./evidence";
import { getInstance } from "./read";

export const reviewSchema = z.object({
  id: z.string(),
  decision: decisionSchema,
  note: z.string().trim().max(4000).default("").describe("Required for a rejection"),
  reviewer: z.string().trim().min(1).max(100).optional(),
  version: z.string().optional().describe("The version that was looked at. The review is refused if it has changed"),
});

export function reviewInstance(context: Context, input: unknown): InstanceView {
  const { id, decision, note, reviewer = context.actor, version } = parseInput(reviewSchema, input);
  if (decision === "reject" && note === "") throw new Refusal("bad_input", "A rejection needs a reason.");

  return atomically(context, () => {
    const instance = getInstance(context, id);
    if (version && version !== instance.version) {
      throw new Refusal("conflict", `${id} has a newer version than the one you reviewed. Look at it again.`);
    }
    const verification = newestVerification(context, instance.version);
    if (decision === "approve" && verification?.state !== "verified") {
      const why = verification?.finding.reason ?? instance.job?.error ?? "Its verification has not finished.";
      throw new Refusal("conflict", `Only a verified version can be approved, and ${id} is not. ${why}`);
    }
    context.db
      .insert(reviews)
      .values({ version: instance.version, fingerprint: verification?.fingerprint, decision, reviewer, note })
      .run();
    audit(context, `instance.${decision}`, id, { version: instance.version, reviewer });
    return getInstance(context, id);
  });
}
