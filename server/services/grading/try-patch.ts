import { z } from "zod";
import { parseInput, Refusal } from "../../domain/errors";
import { LIMITS, megabytes } from "../../domain/limits";
import { repairPatch } from "../../formats/patch";
import type { PredictionView } from "../../views/grading";
import { atomically, audit, type Context } from "../context";
import { getInstance } from "../instances/read";
import { getPrediction } from "./read";
import { recordPrediction } from "./record";

export const tryPatchSchema = z.object({
  id: z.string(),
  patch: z
    .string()
    .regex(/\S/, "is empty")
    .max(LIMITS.patchBytes, `is over ${megabytes(LIMITS.patchBytes)}`),
});

/** Grades one patch on an instance's current version. It appears on no leaderboard. */
export function tryPatch(context: Context, input: unknown): PredictionView {
  const { id, patch } = parseInput(tryPatchSchema, input);
  return atomically(context, () => {
    const { verification } = getInstance(context, id);
    if (verification?.state !== "verified") {
      throw new Refusal("conflict", `${id} is not verified, so it has no tests to grade a patch with.`);
    }
    const predictionId = recordPrediction(
      context,
      { instance_id: id, verification_id: verification.id },
      repairPatch(patch),
    );
    audit(context, "prediction.try", predictionId, { instance_id: id });
    return getPrediction(context, predictionId);
  });
}
