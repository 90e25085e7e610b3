import { z } from "zod";
import { hasEveryWord, LIMITS, megabytes, parseInput, Refusal } from "../../engine/base";
import { repairPrediction } from "../../engine/patch";
import {
  atomically,
  audit,
  authorise,
  BATCH,
  type Context,
  derived,
  isCurator,
  type Job,
  newestJobOn,
  PRIORITY,
} from "../../platform";
import { isOpen } from "../../platform/rules";
import { getReleasedInstance, idsFor, listReleasedInstances } from "../../release";
import { findVerification, isReleased, lacksSuite, queueSuite } from "../../reproduce";
import { currentInstances, getInstance } from "../../review";
import type { PredictionView, TryChoicesView } from "../views/grading";
import { getPrediction, refuseSealedTry } from "./read";
import { recordPrediction, reuseSchema } from "./record";
import { limitQueue } from "./submit";

const MOST = 50;

export const tryChoicesSchema = z.object({
  q: z.string().max(300).default("").describe("Words that must all be in its id, title, repository or component"),
  chosen: z.string().optional().describe("An instance to list in any case, if it can be tried"),
});

interface Choice {
  facts: TryChoicesView["instances"][number];
  text: string;
}

const openInstances = derived({
  build: (context): Choice[] =>
    listReleasedInstances(context).flatMap(({ sealed, instance_id, title, repo, component }) =>
      sealed
        ? []
        : { facts: { instance_id, title }, text: [title, instance_id, repo, component].join(" ").toLowerCase() },
    ),
  builtFrom: ["release"],
});

/** What the caller can try a patch on: any verified instance for a curator, and else those released and not sealed. */
export function listTryChoices(context: Context, { q, chosen }: z.infer<typeof tryChoicesSchema>): TryChoicesView {
  authorise(context, "submitter");
  const all: readonly Choice[] = isCurator(context)
    ? [...currentInstances(context).values()].filter(({ facts }) => facts.verified)
    : openInstances(context);
  const matches = hasEveryWord(q);
  const shown = all.filter(({ text }) => matches(text)).slice(0, MOST);
  const asked = chosen === undefined ? undefined : all.find(({ facts }) => facts.instance_id === chosen);
  if (asked && !shown.includes(asked)) shown.unshift(asked);
  return { instances: shown.map(({ facts: { instance_id, title } }) => ({ instance_id, title })), total: all.length };
}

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
