import { desc, eq, sql } from "drizzle-orm";
import { evaluations, predictions, publicationControls, submissions } from "../../../db/schema";
import type { Outcome } from "../../domain/grading";
import { CONTROL_SUFFIX, type Control, controlSchema } from "../../domain/states";
import type { ReleaseMember } from "../../views/releases";
import { queueMeasuring } from "../boards/sizes";
import type { Context } from "../context";
import { finishIfComplete } from "../grading/finish";
import { queuePrediction } from "../grading/record";
import { findVersion } from "../instances/evidence";
import { BATCH, enqueue } from "../jobs/enqueue";
import { listMembers } from "./read";

type Member = Pick<ReleaseMember, "instance_id" | "version" | "verification_id">;
type NewPrediction = typeof predictions.$inferInsert;
type Submission = typeof submissions.$inferSelect;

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

function predictionOf(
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
    .leftJoin(
      evaluations,
      sql`${evaluations.id} = (select max(id) from evaluations where prediction_id = ${predictions.id})`,
    )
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

function enterControls(
  context: Context,
  release: string,
  enter: (control: Control, member: Member, submission: Submission) => void,
): number[] {
  const members = listMembers(context, release);
  return controlSchema.options.map((control) => {
    const submission = context.db
      .insert(submissions)
      .values({ release, name: control + CONTROL_SUFFIX, control, ignored_ids: [] })
      .returning()
      .get();
    for (const member of members) enter(control, member, submission);
    finishIfComplete(context, submission.id);
    // In a control's batch, so that a command which waits for the controls waits for this too.
    if (control === "gold") queueMeasuring(context, BATCH.submission(submission.id));
    return submission.id;
  });
}

/** Puts the controls on the board of a release that was published elsewhere, and queues their grading. */
export function submitControls(context: Context, release: string): number[] {
  return enterControls(context, release, (control, member, submission) => {
    queuePrediction(context, predictionOf(context, control, member), submission);
  });
}

/** Puts the runs that let a release out on its board. */
export function adoptControls(context: Context, release: string, results: readonly ControlResult[]): number[] {
  const { db } = context;
  const ran = new Map(results.map((each) => [`${each.control} ${each.verification_id}`, each.prediction_id]));
  return enterControls(context, release, (control, member, submission) => {
    const isIts = eq(evaluations.prediction_id, ran.get(`${control} ${member.verification_id}`) ?? 0);
    const evaluation = db.select().from(evaluations).where(isIts).orderBy(desc(evaluations.id)).get();
    if (!evaluation) throw new Error(`The ${control} control of ${member.instance_id} has not run.`);
    const values = { ...predictionOf(context, control, member), submission_id: submission.id };
    const prediction = db.insert(predictions).values(values).returning().get();
    db.insert(evaluations)
      .values({ ...evaluation, id: undefined, prediction_id: prediction.id })
      .run();
  });
}
