import { and, eq, isNotNull, sql } from "drizzle-orm";
import { agentRuns, experiments, rollbacks, rulings } from "../../../db/schema";
import { hashOf, Refusal } from "../../engine/base";
import { getSubmission } from "../../grade";
import { atomically, audit, authorise, type Context } from "../../platform";
import { wilsonInterval } from "../../platform/rules";
import { listMembers } from "../../release";
import { currentOf, findDefinition, isAboutAgent, promotionsOf } from "../agents/definitions";
import { fingerprintOf, gate } from "../rules";
import { measure, rateOf } from "../rules/experiments/measure";
import type { PointView, RulingView } from "../views/learning";
import { getExperiment, trialsOf } from "./read";

/** The only writer of rulings, and so the only way to promote. Asking again about the same evidence changes nothing. */
export function askGate(context: Context, id: number, arm: number): RulingView {
  authorise(context, "curator");
  return atomically(context, () => {
    const { plan, state, rulings: earlier } = getExperiment(context, id);
    if (arm < 1 || arm >= plan.arms.length) {
      throw new Refusal("not_found", `Experiment ${id} has no arm ${arm}. They count from 1, after the baseline.`);
    }
    if (state === "running" || state === "grading" || state === "paused") {
      throw new Refusal("conflict", `Experiment ${id} has not ended, and the gate weighs only a whole one.`);
    }
    const last = earlier.find((each) => each.arm === arm);
    if (last?.verdict === "promoted" && !last.rolled_back) return last;

    const { definition } = currentOf(context, plan.agent);
    const model =
      definition.model ?? context.config.connections.modelFor("solver")?.name ?? plan.arms[0]?.definition.model ?? null;
    const ruling = gate(plan, trialsOf(context, id), arm, fingerprintOf({ ...definition, model }));
    if (last && !last.rolled_back && hashOf(last.reasons) === hashOf(ruling.reasons)) return last;
    context.db.insert(rulings).values({ experiment_id: id, arm, ruling, asked_by: context.actor }).run();
    audit(context, "experiment.gate", id, { arm, verdict: ruling.verdict });
    return getExperiment(context, id).rulings[0] as RulingView;
  });
}

/** Takes back the newest promotion, so that the one before is current again. The alpha stays spent. */
export function rollBack(context: Context, agent: string, expected?: number): RulingView {
  authorise(context, "curator");
  return atomically(context, () => {
    const { promotion, definition } = currentOf(context, agent);
    if (promotion === null) throw new Refusal("conflict", `${definition.name} has no promotion to roll back.`);
    if (expected !== undefined && expected !== promotion) {
      throw new Refusal("conflict", `That promotion is no longer the current one of ${definition.name}.`);
    }
    context.db.insert(rollbacks).values({ ruling_id: promotion, curator: context.actor }).run();
    audit(context, "promotion.roll_back", definition.name, { ruling: promotion });
    return promotionsOf(context, agent).find(({ view }) => view.id === promotion)?.view as RulingView;
  });
}

/** Repeats of one instance are not independent, so they don't narrow the interval. */
function figuresOf(rate: number, instances: number): Pick<PointView, "rate" | "ci_low" | "ci_high" | "instances"> {
  const { low, high } = wilsonInterval(rate * instances, instances);
  return { rate, ci_low: low, ci_high: high, instances };
}

/** Every whole measurement on a test split of what is, or once was, the agent's current configuration. */
export function pointsOf(context: Context, agent: string): PointView[] {
  const { db } = context;
  const promotions = promotionsOf(context, agent).map(({ view }) => view);
  const promotionOf = (hash: string): number | null => promotions.find((each) => each.hash === hash)?.id ?? null;

  const tried = db.select().from(experiments).where(isAboutAgent(agent)).all();
  const ofExperiments = tried.flatMap(({ id, plan, created_at }) => {
    if (plan.split !== "test") return [];
    return measure({ ...plan, metric: "resolve_rate" }, trialsOf(context, id)).flatMap((arm, index) => {
      const promoted_here = promotions.some((each) => each.experiment_id === id && each.arm === index);
      const rate = rateOf(arm);
      if (rate === null || !(index === 0 || promoted_here)) return [];
      const promotion = promotionOf(plan.arms[index]?.hash ?? "");
      const where = { release: plan.release, experiment_id: id, run_id: null, created_at };
      return { ...where, promotion, promoted_here, ...figuresOf(rate, plan.instances.length) };
    });
  });

  const oldestFirst = promotionsOf(context, agent).toReversed();
  const standingAt = (time: string): (typeof oldestFirst)[number] | undefined =>
    oldestFirst.find(({ view }) => view.created_at < time && !(view.rolled_back && view.rolled_back.created_at < time));
  const defined = findDefinition(context, agent);
  const isOwn = and(eq(sql`${agentRuns.definition} ->> '$.name'`, defined.name), isNotNull(agentRuns.submission_id));
  const runs = db.select().from(agentRuns).where(isOwn).all();
  const ofRuns = runs.flatMap(({ id, release, split, definition, submission_id, created_at }) => {
    const hash = fingerprintOf(definition);
    const promotion = promotionOf(hash);
    // While a promotion stands, the definition may change without becoming current.
    const standing = standingAt(created_at);
    if (!promotion && standing && standing.baseline.hash !== hash) return [];
    const held = new Set(listMembers(context, release, "test").map(({ instance_id }) => instance_id));
    const submission = getSubmission(context, submission_id ?? 0);
    if (split === "train" || held.size === 0 || submission.state !== "graded") return [];
    const resolved = submission.results.filter(
      ({ instance_id, state }) => held.has(instance_id) && state === "resolved",
    );
    const where = { release, experiment_id: null, run_id: id, created_at };
    return { ...where, promotion, promoted_here: false, ...figuresOf(resolved.length / held.size, held.size) };
  });
  return [...ofExperiments, ...ofRuns].sort((a, b) => a.created_at.localeCompare(b.created_at));
}
