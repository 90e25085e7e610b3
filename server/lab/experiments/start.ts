import { ne } from "drizzle-orm";
import { experiments, jobs } from "../../../db/schema";
import { parseInput, Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context, cancelBatch, enqueue, retryStuckJobs } from "../../platform";
import { fewestWins, smallestGain } from "../../platform/rules";
import { forecastCost, totalCost } from "../agents/forecast";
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

function costOf(context: Context, { agent, limits, instances, repeats, arms }: Plan): ForecastView["cost"] {
  const attempts = instances.length * repeats;
  return totalCost(arms.map(({ definition }) => forecastCost(context, agent, definition.model, attempts, limits)));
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
  changing(context, id, (batch) => {
    stopBatch(context, batch);
    audit(context, "experiment.stop", id);
  });

/** Goes on with what was stopped or could not run. A run that has a result is never repeated. */
export const resumeExperiment = (context: Context, id: number): ExperimentView =>
  changing(context, id, (batch) => retryStuckJobs(context, { batch }));
