import { eq, sql } from "drizzle-orm";
import { IS_NEWEST_EVALUATION } from "../../../db/rows";
import { evaluations, predictions, publicationControls, submissions } from "../../../db/schema";
import type { Outcome } from "../../engine/task";
import { BATCH, type Context, enqueue } from "../../platform";
import { CONTROL_SUFFIX, type Control, controlSchema } from "../../platform/rules";
import { findVersion } from "../../reproduce";
import type { ReleaseMember } from "../views/releases";

export type Member = Pick<ReleaseMember, "instance_id" | "version" | "verification_id">;
type NewPrediction = typeof predictions.$inferInsert;

export interface ControlResult extends Pick<Member, "instance_id" | "verification_id"> {
  control: Control;
  prediction_id: number;
  /** These are null until it is graded. */
  outcome: Outcome | null;
  reason: string | null;
}

/** The real fix must resolve its instance, and no patch must not. */
export const holds = ({ control, outcome }: ControlResult): boolean =>
  outcome !== null && (outcome === "resolved") === (control === "gold");

export function predictionOf(
  context: Context,
  control: Control,
  { instance_id, version, verification_id }: Member,
): NewPrediction {
  const patch_blob = control === "gold" ? findVersion(context, version).content.gold_patch_blob : context.blobs.put("");
  return { instance_id, verification_id, patch_blob, repairs: [], reuse: false };
}

/** Queues the grading of both controls of an instance that a publication is to release. */
export function queueControls(context: Context, publication_id: number, member: Member): void {
  const { db } = context;
  for (const control of controlSchema.options) {
    const { id } = db
      .insert(predictions)
      .values(predictionOf(context, control, member))
      .returning()
      .get();
    db.insert(publicationControls).values({ prediction_id: id, publication_id, control }).run();
    enqueue(context, {
      kind: "evaluate",
      subject: id,
      batch: BATCH.publication(publication_id),
      title: `${control}${CONTROL_SUFFIX} on ${member.instance_id}`,
    });
  }
}

export function controlResults({ db }: Context, publicationId: number): ControlResult[] {
  const { control, prediction_id, publication_id } = publicationControls;
  const { instance_id, verification_id } = predictions;
  return db
    .select({
      control,
      prediction_id,
      instance_id,
      verification_id,
      outcome: evaluations.outcome,
      reason: evaluations.reason,
    })
    .from(publicationControls)
    .innerJoin(predictions, eq(predictions.id, prediction_id))
    .leftJoin(evaluations, IS_NEWEST_EVALUATION)
    .where(eq(publication_id, publicationId))
    .orderBy(prediction_id)
    .all();
}

/** Which control a prediction is, whether it runs for a publication or on a release's board. */
export function controlOf({ db }: Context, predictionId: number): Control | null {
  const found = db
    .select({ control: sql<Control | null>`coalesce(${submissions.control}, ${publicationControls.control})` })
    .from(predictions)
    .leftJoin(submissions, eq(submissions.id, predictions.submission_id))
    .leftJoin(publicationControls, eq(publicationControls.prediction_id, predictions.id))
    .where(eq(predictions.id, predictionId))
    .get();
  return found?.control ?? null;
}
