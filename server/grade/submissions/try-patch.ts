import { z } from "zod";
import { LIMITS, megabytes, parseInput, Refusal } from "../../engine/base";
import { repairPrediction } from "../../engine/patch";
import {
  atomically,
  audit,
  authorise,
  BATCH,
  type Context,
  isCurator,
  type Job,
  newestJobOn,
  PRIORITY,
} from "../../platform";
import { isOpen } from "../../platform/rules";
import { getReleasedInstance, idsFor } from "../../release";
import { findVerification, isReleased, lacksSuite, queueSuite } from "../../reproduce";
import { getInstance } from "../../review";
import type { PredictionView } from "../views/grading";
import { limitQueue } from "./limit-queue";
import { getPrediction } from "./read";
import { recordPrediction } from "./record";
import { reuseSchema } from "./reuse";
import { refuseSealedTry } from "./withhold";

export const tryPatchSchema = z.object({
  id: z.string(),
  patch: z
    .string()
    .regex(/\S/, "is empty")
    .max(LIMITS.patchBytes, `is over ${megabytes(LIMITS.patchBytes)}`),
  reuse: reuseSchema,
});

/** A curator tries an instance's current version, and a submitter the one that was last released. */
function verificationToTry(context: Context, id: string): number {
  if (!isCurator(context)) return getReleasedInstance(context, id).verification_id;
  const { verification } = getInstance(context, idsFor(context).meant(id));
  if (verification?.state === "verified") return verification.id;
  throw new Refusal("conflict", `${id} is not verified, so it has no tests to grade a patch with.`);
}

/** Without the suite, a patch that breaks other tests would pass. A release's lists are whole as they are. */
function requireSuite(context: Context, id: string): void {
  const { verification: shown, candidate_id, title } = getInstance(context, id);
  const verification = shown && findVerification(context, shown.id);
  if (!verification || !lacksSuite(context, verification) || isReleased(context, verification)) return;
  const newest = (): Job | null => newestJobOn(context, "suite", verification.id);
  if (!isOpen(newest()?.state)) {
    queueSuite(context, verification.id, { batch: BATCH.candidate(candidate_id), title, priority: PRIORITY.single });
  }
  throw new Refusal(
    "conflict",
    `The suite of ${id} is being worked out, by job ${newest()?.id}. Try again when that is done.`,
  );
}

/** Grades one patch on one instance. It appears on no leaderboard. */
export function tryPatch(context: Context, input: unknown): PredictionView {
  authorise(context, "submitter");
  const { id, patch, reuse } = parseInput(tryPatchSchema, input);
  refuseSealedTry(context, id);
  const instance_id = idsFor(context).meant(id);
  if (isCurator(context)) requireSuite(context, id);
  return atomically(context, () => {
    limitQueue(context, "single", 1);
    const predictionId = recordPrediction(
      context,
      { instance_id, verification_id: verificationToTry(context, id) },
      { ...repairPrediction(patch), reuse },
    );
    audit(context, "prediction.try", predictionId, { instance_id });
    return getPrediction(context, predictionId);
  });
}
