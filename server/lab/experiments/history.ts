import { and, eq, isNotNull, sql } from "drizzle-orm";
import { agentRuns, experiments } from "../../../db/schema";
import { getSubmission } from "../../grade";
import type { Context } from "../../platform";
import { wilsonInterval } from "../../platform/rules";
import { listMembers } from "../../release";
import { isAboutAgent, promotionsOf } from "../agents/current";
import { findDefinition } from "../agents/definitions";
import { fingerprintOf } from "../rules/agents/fingerprint";
import { measure, rateOf } from "../rules/experiments/measure";
import type { PointView } from "../views/learning";
import { trialsOf } from "./trials";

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
