import { and, desc, eq, isNotNull, not, or, sql } from "drizzle-orm";
import { z } from "zod";
import { hasRow } from "../../../db/rows";
import { evaluations, predictions, repeatRuns, submissions } from "../../../db/schema";
import { hashOf } from "../../engine/base";
import type { RepairedPatch } from "../../engine/patch";
import { type BuildRecord, GRADER_VERSION, type Grade, NO_PATCH, type Repeat } from "../../engine/task";
import { announce, BATCH, type Context, enqueue, type Placing, PRIORITY } from "../../platform";
import type { Usage } from "../../platform/rules";
import { fileSheetIfComplete } from "../boards/score-sheets";
import { IS_HIDDEN } from "../entries/entry";
import { getSubmission } from "./read";

type Submission = { id: number; name: string; control: string | null; carried_from?: number | null };
type Evidence = Pick<typeof evaluations.$inferInsert, "build" | "run" | "localisation" | "gold_overlap" | "reuse_key">;

export function recordEvaluation(
  { db }: Context,
  predictionId: number,
  { grade, repeats = [], ...evidence }: Evidence & { grade: Grade; set_aside: string[]; repeats?: Repeat[] },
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
function announceGrading(context: Context, id: number): void {
  announce(context, "grading.finished", () => {
    const isPublic = and(eq(submissions.id, id), not(IS_HIDDEN));
    if (!hasRow(context.db, submissions, isPublic)) return null;
    const { name, release, split, control, carried_from, resolved, total } = getSubmission(context, id);
    return { submission_id: id, name, release, split, control, carried: carried_from !== null, resolved, total };
  });
}

const RUNS_CONSIDERED = 50;

export const reuseSchema = z
  .union([z.boolean(), z.stringbool()], "must be true or false")
  .default(true)
  .describe("False runs the tests even where an earlier result could be reused");

/**
 * Names all that decides a result, except the environment, which only the machine that runs it knows. It takes the
 * grader's whole input, so nothing that is added to that can be left out here.
 */
export function reuseKey({ config }: Context, input: { target: object }): string {
  // Whether a run is allowed has no bearing on its result, and its environment is compared when it is at hand.
  const target = { ...input.target, may_run_unisolated: undefined, verified_in: undefined };
  return hashOf([GRADER_VERSION, config.memoryMb, { ...input, target }]);
}

/** The run behind an evaluation: its own, or the one that it reused. */
export const runBehind = sql<number>`coalesce(${evaluations.reused_from}, ${evaluations.id})`;

/** Runs that a prediction may reuse. A private try serves only other tries of its own account. */
export function earlierRuns(
  { db }: Context,
  predictionId: number,
  key: string,
): { evaluation_id: number; build: BuildRecord }[] {
  const own = db
    .select({ prediction: predictions, carried_from: submissions.carried_from })
    .from(predictions)
    .leftJoin(submissions, eq(submissions.id, predictions.submission_id))
    .where(eq(predictions.id, predictionId))
    .get();
  if (!own?.prediction.reuse) return [];
  const { submission_id, account_id, instance_id } = own.prediction;

  // A carried result stays as it was, even if someone else's run of the same patch has since ended otherwise.
  const original = db
    .select({ id: runBehind })
    .from(evaluations)
    .innerJoin(predictions, eq(predictions.id, evaluations.prediction_id))
    .where(and(eq(predictions.submission_id, own.carried_from ?? 0), eq(predictions.instance_id, instance_id)))
    .get();
  const isOwnTry = submission_id === null ? sql`${predictions.account_id} is ${account_id}` : undefined;
  return db
    .select({ evaluation_id: evaluations.id, build: evaluations.build })
    .from(evaluations)
    .innerJoin(predictions, eq(predictions.id, evaluations.prediction_id))
    .where(and(eq(evaluations.reuse_key, key), or(isNotNull(predictions.submission_id), isOwnTry)))
    .orderBy(desc(eq(evaluations.id, original?.id ?? 0)), desc(evaluations.id))
    .limit(RUNS_CONSIDERED)
    .all()
    .flatMap(({ evaluation_id, build }) => (build ? [{ evaluation_id, build }] : []));
}

export function recordReuse({ db }: Context, predictionId: number, evaluationId: number): void {
  const run = db.select().from(evaluations).where(eq(evaluations.id, evaluationId)).get();
  if (!run) throw new Error(`There is no evaluation ${evaluationId} to reuse.`);
  const { id, created_at: _ran_at, ...result } = run;
  db.insert(evaluations)
    .values({ ...result, prediction_id: predictionId, reused_from: id, reuse_key: null })
    .run();
}
