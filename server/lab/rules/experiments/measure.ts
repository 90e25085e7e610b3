import { groupBy, listSome, plural } from "../../../engine/base";
import type { Outcome } from "../../../engine/task";
import { type Contrast, sum } from "../../../platform/rules";
import { guidanceOf } from "../agents/definition";
import type { Arm, Metric, Plan, Slot } from "./plan";

/** One run of one arm, as it was stored. */
export interface Trial extends Slot {
  /** The grader's. Null until the tests have run. */
  outcome: Outcome | null;
  /** Of the definition that the agent was started with. */
  definition_hash: string;
  /** Of the first request to the model, and of all of them. Null if it sent none. */
  first_prompt: string | null;
  all_prompts: string | null;
  answered_by: readonly string[];
}

export interface Measured {
  /** For each of the plan's instances, out of `scale`. Null if the arm can't be scored. */
  scores: number[] | null;
  scale: number;
  /** Why it can't be scored. */
  faults: string[];
  /** Why its score can't be put down to its change. */
  doubts: string[];
  answered_by: string[];
}

const SCORE: Record<Metric, (resolved: number, repeats: number) => number> = {
  resolve_rate: (resolved) => resolved,
  pass_at_k: (resolved, repeats) => (resolved > 0 ? repeats : 0),
  pass_every_time: (resolved, repeats) => (resolved === repeats ? repeats : 0),
};

const modelsOf = (trials: readonly Trial[]): string[] => [...new Set(trials.flatMap((t) => t.answered_by))].sort();

function faultsOf(plan: Plan, arm: Arm, trials: readonly Trial[]): string[] {
  const missing = plan.instances.length * plan.repeats - trials.filter(({ outcome }) => outcome !== null).length;
  const strays = trials.filter(({ definition_hash }) => definition_hash !== arm.hash).length;
  return [
    missing > 0 && `${plural(missing, "run has", "runs have")} no result.`,
    strays > 0 && `${plural(strays, "run was", "runs were")} made with another configuration than the plan's.`,
    missing === 0 && trials.every(({ first_prompt }) => first_prompt === null) && "It never called the model.",
  ].filter((fault) => fault !== false);
}

function measureArm(plan: Plan, arm: Arm, own: readonly Trial[], base: readonly Trial[]): Measured {
  const faults = faultsOf(plan, arm, own);
  const doubts = [] as string[];
  const [baseline = arm] = plan.arms;
  if (arm !== baseline && faults.length === 0) {
    const isSameModel = arm.definition.model === baseline.definition.model;
    const sent = groupBy(base, ({ instance_id }) => instance_id);
    const sameIn = (part: "first_prompt" | "all_prompts"): Trial[] =>
      own.filter((trial) => trial[part] && sent.get(trial.instance_id)?.some((other) => other[part] === trial[part]));
    const unchanged = [...new Set(sameIn("first_prompt").map(({ instance_id }) => instance_id))];
    if (guidanceOf(arm.definition) !== guidanceOf(baseline.definition) && unchanged.length > 0) {
      faults.push(`Its text did not reach the model: it sent the baseline's prompt on ${listSome(unchanged)}.`);
    } else if (isSameModel && sameIn("all_prompts").length === own.filter(({ all_prompts }) => all_prompts).length) {
      // A flag may act only later in a run, so the first prompt can't tell.
      doubts.push("Every prompt that it sent was the baseline's.");
    }
    const mine = modelsOf(own).join(", ");
    const theirs = modelsOf(base).join(", ");
    if (isSameModel && theirs && mine !== theirs)
      doubts.push(`It was answered by ${mine || "no model"}, and the baseline by ${theirs}.`);
  }
  const resolved = groupBy(
    own.filter(({ outcome }) => outcome === "resolved"),
    ({ instance_id }) => instance_id,
  );
  const scores = plan.instances.map(({ instance_id }) =>
    SCORE[plan.metric](resolved.get(instance_id)?.length ?? 0, plan.repeats),
  );
  return { scores: faults.length > 0 ? null : scores, scale: plan.repeats, faults, doubts, answered_by: modelsOf(own) };
}

/** Each arm's scores, by the plan's metric and from the grader's outcomes alone. */
export function measure(plan: Plan, trials: readonly Trial[]): Measured[] {
  const of = (index: number): Trial[] => trials.filter(({ arm }) => arm === index);
  return plan.arms.map((arm, index) => measureArm(plan, arm, of(index), of(0)));
}

/** The mean of some arms less the mean of as many others. Null unless all are scored. */
export function contrastOf(
  plus: readonly (Measured | undefined)[],
  minus: readonly (Measured | undefined)[],
): Contrast | null {
  const [first] = plus;
  if (!first?.scores || [...plus, ...minus].some((arm) => !arm?.scores)) return null;
  const sumAt = (arms: typeof plus, at: number): number => arms.reduce((sum, arm) => sum + (arm?.scores?.[at] ?? 0), 0);
  const differences = first.scores.map((_score, at) => sumAt(plus, at) - sumAt(minus, at));
  return { differences, scale: first.scale * plus.length };
}

export function rateOf({ scores, scale }: Measured): number | null {
  return scores && sum(scores) / scale / scores.length;
}
