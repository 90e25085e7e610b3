import { desc, eq, type SQL, sql } from "drizzle-orm";
import { experiments, rollbacks, rulings } from "../../../db/schema";
import type { Context } from "../../platform";
import type { Definition } from "../rules/agents/definition";
import { type Arm, BASELINE } from "../rules/experiments/plan";
import type { RulingView } from "../views/learning";
import { findDefinition } from "./definitions";

export const isAboutAgent = (name: string): SQL => sql`lower(${experiments.plan} ->> '$.agent') = lower(${name})`;

/** Newest first. */
export function rulingsWhere({ db }: Context, condition: SQL): { view: RulingView; arm: Arm; baseline: Arm }[] {
  const rows = db
    .select({ row: rulings, plan: experiments.plan, rolled_back: rollbacks })
    .from(rulings)
    .innerJoin(experiments, eq(experiments.id, rulings.experiment_id))
    .leftJoin(rollbacks, eq(rollbacks.ruling_id, rulings.id))
    .where(condition)
    .orderBy(desc(rulings.id))
    .all();
  return rows.map(({ row: { ruling, ...row }, plan, rolled_back }) => {
    const arm = plan.arms[row.arm] as Arm;
    return {
      arm,
      baseline: plan.arms[0] as Arm,
      view: { ...row, ...ruling, name: arm.name, hash: arm.hash, rolled_back },
    };
  });
}

export const promotionsOf = (context: Context, agent: string): ReturnType<typeof rulingsWhere> =>
  rulingsWhere(context, sql`${isAboutAgent(agent)} and ${rulings.ruling} ->> '$.verdict' = 'promoted'`);

export interface Current extends Omit<Arm, "definition" | "hash"> {
  definition: Definition;
  promotion: number | null;
}

/** It is derived from the gate's rulings, so nothing else can set it. While no promotion stands, it is the definition. */
export function currentOf(context: Context, agent: string): Current {
  const definition = findDefinition(context, agent);
  const standing = promotionsOf(context, agent).find(({ view }) => !view.rolled_back);
  const origin = standing?.arm ?? { definition, learned_from: [], skill: null };
  return { ...origin, name: BASELINE, cell: null, promotion: standing?.view.id ?? null };
}
