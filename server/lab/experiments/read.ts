import { and, desc, eq, getTableColumns, sql } from "drizzle-orm";
import { finderOf, hasRow, IS_NEWEST_EVALUATION } from "../../../db/rows";
import { evaluations, experiments, jobs, modelCalls, predictions, rulings, trials } from "../../../db/schema";
import { hashOf, listSome } from "../../engine/base";
import { repairPrediction } from "../../engine/patch";
import type { Outcome } from "../../engine/task";
import { queuePrediction, results } from "../../grade";
import { authorise, BATCH, type Context, type JobOn, PRIORITY, spentOn, subjectText } from "../../platform";
import { mergeUsage, type Usage } from "../../platform/rules";
import { getReleasedInstance } from "../../release";
import { rulingsWhere } from "../agents/definitions";
import { progressOf, stateOf } from "../agents/read";
import { type Ended, findingsOf, interleave, type Plan, type Slot } from "../rules";
import { contrastOf, measure, rateOf } from "../rules/experiments/measure";
import type { ExperimentSummary, ExperimentView, TrialView } from "../views/learning";

export type Experiment = typeof experiments.$inferSelect;
type StoredTrial = typeof trials.$inferSelect & { outcome: Outcome | null; tokens: number; usd: number | null };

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

export interface Tried extends Ended, Usage {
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

const RECENT = 30;

const isTrialOf = (experiment: Experiment) =>
  and(
    eq(jobs.batch, batchOf(experiment)),
    eq(jobs.kind, "trial"),
    sql`${jobs.subject} ->> 'experiment_id' = ${experiment.id}`,
  );

function viewTrials(context: Context, experiment: Experiment, stored: readonly StoredTrial[]): TrialView[] {
  const { id, plan } = experiment;
  const queued = context.db.select().from(jobs).where(isTrialOf(experiment)).orderBy(jobs.id).all();
  const keyOf = (slot: Slot): string => subjectText(context, "trial", { ...slot, experiment_id: id });
  const newestJobs = new Map(queued.map((job) => [job.subject, job]));
  const made = new Map(stored.map((trial) => [keyOf(trial), trial]));
  const isOwn = sql`${predictions.id} in (select prediction_id from trials where experiment_id = ${id})`;
  const grades = new Map(results(context, isOwn).map((result) => [result.prediction_id, result]));
  return interleave(plan).map((slot) => {
    const trial = made.get(keyOf(slot));
    const job = newestJobs.get(keyOf(slot));
    const grade = trial && grades.get(trial.prediction_id);
    return {
      ...slot,
      ...(trial ? { state: trial.ending, detail: trial.detail } : progressOf(job)),
      ...(grade?.state === "could_not_run" && { detail: grade.reason }),
      job_id: trial?.job_id ?? job?.id ?? null,
      prediction_id: trial?.prediction_id ?? null,
      outcome: grade?.state ?? null,
      first_call_id: trial?.first_call_id ?? null,
      first_prompt: trial?.first_prompt ?? null,
    };
  });
}

function standingOf(trials: readonly TrialView[]): Pick<ExperimentSummary, "state" | "reason"> {
  const attempts = stateOf(trials);
  if (attempts?.state === "running" || attempts?.state === "paused") return attempts;
  if (trials.some(({ outcome }) => outcome === "queued" || outcome === "running"))
    return { state: "grading", reason: null };
  const ungraded = trials.find(({ outcome }) => outcome === "could_not_run");
  return attempts ?? { state: ungraded ? "could_not_run" : "graded", reason: ungraded?.detail ?? null };
}

const titleOf = ({ arms: [, ...arms], agent }: Plan): string =>
  arms.length > 0
    ? listSome(
        arms.map(({ name }) => name),
        2,
      )
    : `${agent}, as it is`;

function summarise(
  experiment: Experiment,
  stored: readonly StoredTrial[],
  trials: readonly TrialView[],
): ExperimentSummary {
  const { id, loop_id, created_at, plan } = experiment;
  const { agent, release, split } = plan;
  const graded = stored.filter(({ outcome }) => outcome !== null).length;
  const title = titleOf(plan);
  return { id, title, agent, release, split, loop_id, created_at, runs: trials.length, graded, ...standingOf(trials) };
}

export function getExperiment(context: Context, id: number): ExperimentView {
  authorise(context, "curator");
  const experiment = findExperiment(context, id);
  const { plan } = experiment;
  const stored = trialsOf(context, id);
  const trials = viewTrials(context, experiment, stored);
  const measured = measure(plan, stored);
  const ownJobs = context.db.select({ id: jobs.id }).from(jobs).where(isTrialOf(experiment));
  return {
    ...summarise(experiment, stored, trials),
    plan,
    trials,
    spent: spentOn(context, sql`${modelCalls.job_id} in ${ownJobs}`),
    arms: measured.map((arm, index) => {
      const differences = contrastOf([arm], [measured[0]])?.differences ?? [];
      const withSign = (sign: number): string[] =>
        plan.instances.filter((_each, at) => Math.sign(differences[at] ?? 0) === sign).map((each) => each.instance_id);
      const total = (part: "tokens" | "usd"): number =>
        stored.reduce((sum, trial) => sum + (trial.arm === index ? (trial[part] ?? 0) : 0), 0);
      const { faults, doubts, answered_by } = arm;
      const spent = { tokens: total("tokens"), usd: total("usd") || null };
      return { rate: rateOf(arm), faults, doubts, answered_by, spent, won: withSign(1), lost: withSign(-1) };
    }),
    findings: findingsOf(plan, measured),
    rulings: rulingsWhere(context, eq(rulings.experiment_id, id)).map(({ view }) => view),
  };
}

/** The latest, newest first. */
export function listExperiments(context: Context): ExperimentSummary[] {
  authorise(context, "curator");
  const latest = context.db.select().from(experiments).orderBy(desc(experiments.id)).limit(RECENT).all();
  return latest.map((experiment) => {
    const stored = trialsOf(context, experiment.id);
    return summarise(experiment, stored, viewTrials(context, experiment, stored));
  });
}
