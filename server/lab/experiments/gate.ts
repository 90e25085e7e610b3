import { rollbacks, rulings } from "../../../db/schema";
import { hashOf, Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../../platform";
import { currentOf, promotionsOf } from "../agents/current";
import { fingerprintOf } from "../rules/agents/fingerprint";
import { gate } from "../rules/experiments/gate";
import type { RulingView } from "../views/learning";
import { getExperiment } from "./read";
import { trialsOf } from "./trials";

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
    const model = definition.model ?? context.config.model?.name ?? plan.arms[0]?.definition.model ?? null;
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
