import { evaluations, predictions, submissions } from "../../../db/schema";
import { BATCH, type Context } from "../../platform";
import { CONTROL_SUFFIX, type Control, controlSchema } from "../../platform/rules";
import { type ControlResult, listMembers, type Member, predictionOf } from "../../release";
import { queueMeasuring } from "../boards/sizes";
import { finishIfComplete } from "./finish";
import { queuePrediction } from "./record";
import { type Submission, newestEvaluation } from "./read";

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
