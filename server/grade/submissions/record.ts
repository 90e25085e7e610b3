import { and, eq, not } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { evaluations, predictions, repeatRuns, submissions } from "../../../db/schema";
import type { Localisation } from "../../engine/checks";
import type { RepairedPatch } from "../../engine/patch";
import { type BuildRecord, GRADER_VERSION, type Grade, NO_PATCH, type Repeat, type RunRecord } from "../../engine/task";
import { announce, BATCH, type Context, enqueue, type Placing, PRIORITY } from "../../platform";
import type { Usage } from "../../platform/rules";
import { fileSheetIfComplete } from "../boards/score-sheets";
import { IS_HIDDEN } from "../entries/visibility";
import { getSubmission } from "./read";

type Submission = { id: number; name: string; control: string | null; carried_from?: number | null };
type Evidence = {
  build?: BuildRecord;
  run?: RunRecord;
  localisation?: Localisation;
  gold_overlap?: number;
  reuse_key?: string;
  repeats?: readonly Repeat[];
};

export function recordEvaluation(
  { db }: Context,
  predictionId: number,
  { grade, repeats = [], ...evidence }: Evidence & { grade: Grade; set_aside: string[] },
): void {
  const { evaluation_id } = db
    .insert(evaluations)
    .values({ prediction_id: predictionId, grader_version: GRADER_VERSION, ...grade, ...evidence })
    .returning({ evaluation_id: evaluations.id })
    .get();
  for (const repeat of repeats)
    db.insert(repeatRuns)
      .values({ evaluation_id, ...repeat })
      .run();
}

/** Stores a prediction and queues its grading. An empty one needs no run, except as a control, whose point is the run. */
export function queuePrediction(
  context: Context,
  values: typeof predictions.$inferInsert,
  submission?: Submission,
  job?: Placing,
): number {
  const { id } = context.db
    .insert(predictions)
    .values({ ...values, submission_id: submission?.id })
    .returning({ id: predictions.id })
    .get();

  if (context.blobs.sizeOf(values.patch_blob) === 0 && !submission?.control) {
    recordEvaluation(context, id, { grade: NO_PATCH, set_aside: [] });
  } else {
    enqueue(context, {
      kind: "evaluate",
      subject: id,
      batch: submission ? BATCH.submission(submission.id) : BATCH.prediction(id),
      title: `${submission?.name ?? "A single patch"} on ${values.instance_id}`,
      priority: PRIORITY[submission ? (submission.carried_from ? "carried" : "submission") : "single"],
      ...job,
    });
  }
  return id;
}

export function recordPrediction(
  context: Context,
  { instance_id, verification_id }: { instance_id: string; verification_id: number },
  { patch, ...rest }: RepairedPatch & Partial<Usage> & { reuse?: boolean; trajectory_blob?: string | null },
  submission?: Submission,
): number {
  const patch_blob = context.blobs.put(patch);
  const { account_id } = context.caller;
  return queuePrediction(context, { ...rest, instance_id, verification_id, patch_blob, account_id }, submission);
}

/** Call it in each transaction that may give a submission its last result. */
export function finishIfComplete(context: Context, submissionId: number): void {
  if (fileSheetIfComplete(context, submissionId)) announceGrading(context, submissionId);
}

/** A private or withdrawn entry is not announced at all. */
export function announceGrading(context: Context, id: number): void {
  announce(context, "grading.finished", () => {
    const isPublic = and(eq(submissions.id, id), not(IS_HIDDEN));
    if (!hasRow(context.db, submissions, isPublic)) return null;
    const { name, release, split, control, carried_from, resolved, total } = getSubmission(context, id);
    return { submission_id: id, name, release, split, control, carried: carried_from !== null, resolved, total };
  });
}
