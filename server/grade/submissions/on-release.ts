import { and, eq, isNull, not, sql } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { evaluations, predictions, submissions } from "../../../db/schema";
import { groupBy } from "../../engine/base";
import { audit, BATCH, type Context } from "../../platform";
import { CONTROL_SUFFIX, type Control, controlSchema } from "../../platform/rules";
import { type ControlResult, listMembers, listReleaseNames, type Member, predictionOf } from "../../release";
import { IS_WITHDRAWN } from "../entries/entry";
import { queueMeasuring } from "../stages/measure";
import { newestEvaluation, type Submission } from "./read";
import { finishIfComplete, queuePrediction } from "./record";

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
    const evaluation = newestEvaluation(context, ran.get(`${control} ${member.verification_id}`) ?? 0);
    if (!evaluation) throw new Error(`The ${control} control of ${member.instance_id} has not run.`);
    const values = { ...predictionOf(context, control, member), submission_id: submission.id };
    const prediction = db.insert(predictions).values(values).returning().get();
    db.insert(evaluations)
      .values({ ...evaluation, id: undefined, prediction_id: prediction.id })
      .run();
  });
}

/** Each system's runs on the newest release that it uploaded to. Those of one split go after older whole ones. */
function standingUploads({ db }: Context): Submission[] {
  const isUpload = and(isNull(submissions.control), isNull(submissions.carried_from), not(IS_WITHDRAWN));
  const oldestFirst = sql`(select rowid from releases where releases.name = submissions.release)`;
  const uploads = db.select().from(submissions).where(isUpload).orderBy(oldestFirst, submissions.id).all();
  return [...groupBy(uploads, ({ name }) => name).values()].flatMap((own) =>
    own.filter(
      ({ release, split }) => release === own.findLast((other) => !other.split || other.split === split)?.release,
    ),
  );
}

/** Enters each system on a new release with the patches that it has. Their jobs reuse whatever is unchanged. */
export function carryOverSubmissions(context: Context, release: string, uploads = standingUploads(context)): number[] {
  const { db } = context;
  const members = new Map(listMembers(context, release).map((member) => [member.instance_id, member]));
  return uploads.flatMap(({ id: uploadId, created_at: _uploaded_at, ...upload }) => {
    const all = db.select().from(predictions).where(eq(predictions.submission_id, uploadId)).all();
    const kept = all.flatMap(({ id: _id, created_at: _made_at, ...prediction }) => {
      const member = members.get(prediction.instance_id);
      const isInScope = member && (upload.split === null || member.split === upload.split);
      return isInScope ? [{ ...prediction, verification_id: member.verification_id, reuse: true }] : [];
    });
    // With no prediction at all, a rate of nothing would say nothing of the system.
    if (kept.length === 0) return [];

    const submission = db
      .insert(submissions)
      .values({
        ...upload,
        release,
        carried_from: uploadId,
        ignored_ids: [],
        stated_cost_usd: kept.length === all.length ? upload.stated_cost_usd : null,
      })
      .returning()
      .get();
    for (const prediction of kept) queuePrediction(context, prediction, submission);
    finishIfComplete(context, submission.id);
    audit(context, "submission.carry", submission.id, { release, name: upload.name, from: uploadId });
    return [submission.id];
  });
}

/** Enters a system's restored runs on the releases that were published while they were withdrawn. */
export function catchUp(context: Context, name: string): number[] {
  const oldestFirst = listReleaseNames(context).reverse();
  const own = standingUploads(context).filter((upload) => upload.name === name);
  return oldestFirst.flatMap((release, at) => {
    const isCarried = ({ id }: Submission): boolean =>
      hasRow(context.db, submissions, and(eq(submissions.release, release), eq(submissions.carried_from, id)));
    const lacking = own.filter((upload) => oldestFirst.indexOf(upload.release) < at && !isCarried(upload));
    return lacking.length > 0 ? carryOverSubmissions(context, release, lacking) : [];
  });
}
