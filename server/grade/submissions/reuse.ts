import { and, desc, eq, isNotNull, or, sql } from "drizzle-orm";
import { z } from "zod";
import { evaluations, predictions, submissions } from "../../../db/schema";
import { hashOf } from "../../engine/base";
import { type BuildRecord, GRADER_VERSION } from "../../engine/task";
import type { Context } from "../../platform";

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
