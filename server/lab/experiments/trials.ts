import { and, eq, getTableColumns, sql } from "drizzle-orm";
import { finderOf, hasRow, IS_NEWEST_EVALUATION } from "../../../db/rows";
import { evaluations, experiments, modelCalls, predictions, trials } from "../../../db/schema";
import { hashOf } from "../../engine/base";
import { repairPrediction } from "../../engine/patch";
import type { Outcome } from "../../engine/task";
import { queuePrediction } from "../../grade";
import type { Ending } from "../../grade/rules";
import { BATCH, type Context, type JobOn, PRIORITY } from "../../platform";
import { mergeUsage, type Usage } from "../../platform/rules";
import { getReleasedInstance } from "../../release";
import type { Slot } from "../rules/experiments/plan";

export type Experiment = typeof experiments.$inferSelect;
export type StoredTrial = typeof trials.$inferSelect & { outcome: Outcome | null; tokens: number; usd: number | null };

export const batchOf = ({ id, loop_id }: Experiment): string => (loop_id ? BATCH.loop(loop_id) : BATCH.experiment(id));

export const findExperiment = finderOf(experiments, "experiment");

export function trialsOf({ db }: Context, id: number): StoredTrial[] {
  return db
    .select({
      ...getTableColumns(trials),
      outcome: evaluations.outcome,
      tokens: sql<number>`coalesce(${predictions.input_tokens} + ${predictions.output_tokens}, 0)`,
      usd: predictions.cost_usd,
    })
    .from(trials)
    .innerJoin(predictions, eq(predictions.id, trials.prediction_id))
    .leftJoin(evaluations, IS_NEWEST_EVALUATION)
    .where(eq(trials.experiment_id, id))
    .all();
}

export interface Tried extends Usage {
  ending: Ending;
  detail: string;
  patch_blob: string;
  trajectory_blob: string | null;
  definition_hash: string;
}

/** Its patch goes to the grader and to no leaderboard. What it sent is read from the stored calls, not from the agent. */
export function recordTrial(context: Context, job: JobOn<Slot & { experiment_id: number }>, tried: Tried): void {
  const { db, blobs } = context;
  const slot = job.subject;
  const { experiment_id, arm, repeat, instance_id } = slot;
  const isSlot = and(eq(trials.arm, arm), eq(trials.repeat, repeat), eq(trials.instance_id, instance_id));
  if (hasRow(db, trials, and(eq(trials.experiment_id, experiment_id), isSlot))) return;

  const { release } = findExperiment(context, experiment_id).plan;
  const { verification_id } = getReleasedInstance(context, instance_id, undefined, release);
  const { patch, repairs } = repairPrediction(blobs.readText(tried.patch_blob));
  const { ending, detail, definition_hash, trajectory_blob } = tried;
  const prediction_id = queuePrediction(
    context,
    { ...mergeUsage(tried), instance_id, verification_id, repairs, trajectory_blob, patch_blob: blobs.put(patch) },
    undefined,
    { batch: job.batch, title: job.title, priority: PRIORITY.carried },
  );
  const calls = db.select().from(modelCalls).where(eq(modelCalls.job_id, job.id)).orderBy(modelCalls.id).all();
  const [first] = calls;
  db.insert(trials)
    .values({
      ...slot,
      job_id: job.id,
      prediction_id,
      ending,
      detail,
      definition_hash,
      first_call_id: first?.id,
      first_prompt: first?.question_key,
      all_prompts: first && hashOf([...new Set(calls.map(({ question_key }) => question_key))]),
      answered_by: [...new Set(calls.flatMap(({ model }) => model ?? []))],
    })
    .run();
}
