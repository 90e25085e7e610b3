import { eq, ne, sql } from "drizzle-orm";
import { agentAttempts, agentRuns, experiments, jobs, predictions, trials } from "../../../db/schema";
import { parseInput, Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context, cancelBatch, enqueue, retryStuckJobs } from "../../platform";
import { fewestWins, smallestGain, sum } from "../../platform/rules";
import { isAboutAgent } from "../agents/definitions";
import { comparisonsOf, experimentRequestSchema, interleave, type Plan } from "../rules";
import type { ExperimentView, ForecastView } from "../views/learning";
import { planOf } from "./plan";
import { batchOf, findExperiment, getExperiment } from "./read";

function planFor(context: Context, input: unknown): Plan {
  const request = parseInput(experimentRequestSchema, input);
  if (request.arms.length + Object.keys(request.grid).length === 0) {
    throw new Refusal("bad_input", "Give an arm to try: a skill, a prompt edit, some flags or a grid.");
  }
  return planOf(context, request);
}

/** Going by this agent's earlier runs, with whatever skill. */
function costOf({ db }: Context, { agent, limits, instances, repeats, arms }: Plan): ForecastView["cost"] {
  const spentIn = (table: typeof predictions | typeof agentAttempts) => ({
    tokens: sql<number>`${table.input_tokens} + ${table.output_tokens}`,
    usd: table.cost_usd,
  });
  const earlier = [
    ...db
      .select(spentIn(predictions))
      .from(trials)
      .innerJoin(predictions, eq(predictions.id, trials.prediction_id))
      .innerJoin(experiments, eq(experiments.id, trials.experiment_id))
      .where(isAboutAgent(agent))
      .all(),
    ...db
      .select(spentIn(agentAttempts))
      .from(agentAttempts)
      .innerJoin(agentRuns, eq(agentRuns.id, agentAttempts.run_id))
      .where(sql`${agentRuns.definition} ->> '$.name' = ${agent}`)
      .all(),
  ];
  const runs = instances.length * repeats * arms.length;
  const forAll = (each: number[]): number | null => (each.length > 0 ? (runs * sum(each)) / each.length : null);
  const tokens = forAll(earlier.map((run) => Math.min(run.tokens, limits.tokens)));
  return {
    expected: tokens === null ? null : { tokens, usd: forAll(earlier.flatMap(({ usd }) => usd ?? [])) },
    most: { tokens: runs * limits.tokens, usd: limits.dollars ? runs * limits.dollars : null },
    from_runs: earlier.length,
  };
}

export function forecastExperiment(context: Context, input: unknown): ForecastView {
  authorise(context, "curator");
  const plan = planFor(context, input);
  const detects = (alpha: number): ForecastView["detects"] => ({
    gain: smallestGain(plan.instances.length, alpha),
    fewest_wins: fewestWins(alpha),
  });
  return {
    plan,
    runs: interleave(plan).length,
    cost: costOf(context, plan),
    detects: detects(plan.alpha / 2 / comparisonsOf(plan).length),
    gate: plan.gate && { ...plan.gate, ...detects(plan.gate.alpha) },
  };
}

/** Call it in the transaction that made the plan, so that two can't take the same share of alpha. */
export function launch(context: Context, plan: Plan, loop_id: number | null = null): number {
  const row = context.db.insert(experiments).values({ plan, loop_id, started_by: context.actor }).returning().get();
  for (const slot of interleave(plan)) {
    enqueue(context, {
      kind: "trial",
      subject: { experiment_id: row.id, ...slot },
      batch: batchOf(row),
      title: `${plan.arms[slot.arm]?.name} on ${slot.instance_id}`,
    });
  }
  audit(context, "experiment.start", row.id, { agent: plan.agent, release: plan.release, split: plan.split });
  return row.id;
}

export function startExperiment(context: Context, input: unknown): ExperimentView {
  authorise(context, "curator");
  return atomically(context, () => getExperiment(context, launch(context, planFor(context, input))));
}

/** Patches that are in are still graded, which costs no tokens. */
export const stopBatch = (context: Context, batch: string): void =>
  cancelBatch(context, batch, ne(jobs.kind, "evaluate"));

function changing(context: Context, id: number, change: (batch: string) => unknown): ExperimentView {
  authorise(context, "curator");
  return atomically(context, () => {
    const experiment = findExperiment(context, id);
    if (experiment.loop_id) {
      throw new Refusal("conflict", `Experiment ${id} is part of loop ${experiment.loop_id}. Stop or resume that.`);
    }
    change(batchOf(experiment));
    return getExperiment(context, id);
  });
}

export const stopExperiment = (context: Context, id: number): ExperimentView =>
  changing(context, id, (batch) => stopBatch(context, batch));

/** Goes on with what was stopped or could not run. A run that has a result is never repeated. */
export const resumeExperiment = (context: Context, id: number): ExperimentView =>
  changing(context, id, (batch) => retryStuckJobs(context, { batch }));
