import { desc, eq, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { agentDefinitions, experiments, rollbacks, rulings } from "../../../db/schema";
import { listSome, parseInput, Refusal, unixText, WouldReplace } from "../../engine/base";
import { NO_MODEL } from "../../engine/task";
import { atomically, audit, authorise, type Context, pricesOf } from "../../platform";
import { redact } from "../../platform/rules";
import { AUTO_CODE_ROVER, builtInOf, MINI, NO_INSTALLATION } from "../rules/agents/built-in";
import {
  builtInDefinitions,
  type Definition,
  definitionSchema,
  guidanceOf,
  type Limits,
} from "../rules/agents/definition";
import { fingerprintOf } from "../rules/agents/fingerprint";
import { type Arm, BASELINE } from "../rules/experiments/plan";
import { refuseLeaksOfBench } from "../skills/cases";
import type { RulingView } from "../views/learning";

export function listDefinitions(context: Context): Definition[] {
  authorise(context, "curator");
  const rows = context.db.select().from(agentDefinitions).orderBy(agentDefinitions.id).all();
  // A lab's own definition takes the place of a built-in one of its name.
  const all = [...builtInDefinitions(), ...rows.map(({ definition }) => definition)];
  return [...new Map(all.map((definition) => [definition.name.toLowerCase(), definition])).values()];
}

const definitionNamed = (context: Context, name: string): Definition | undefined =>
  listDefinitions(context).find((each) => each.name.toLowerCase() === name.toLowerCase());

export function findDefinition(context: Context, name: string): Definition {
  const definition = definitionNamed(context, name);
  if (definition) return definition;
  const names = listDefinitions(context).map((each) => each.name);
  throw new Refusal("not_found", `There is no agent "${name}". The agents are ${listSome(names, 8)}.`);
}

export function refuseKeys({ command, flags }: Definition): void {
  const stored = [command, ...Object.entries(flags).map((flag) => flag.join("="))].join("\n");
  if (redact(stored) === stored) return;
  throw new Refusal(
    "bad_input",
    "The command or a flag holds a key, which would be stored and shown. Set it as a variable.",
  );
}

/** Names its model, and refuses limits that could not be kept. */
export function readyToRun(context: Context, found: Definition, limits: Limits): Definition & { model: string } {
  const { connections, autoCodeRover, redisUrl } = context.config;
  const model = found.model ? connections.named(found.model) : connections.modelFor("solver");
  if (!model) throw new Refusal("conflict", NO_MODEL);
  if (limits.dollars && !pricesOf(model)) {
    throw new Refusal(
      "bad_input",
      `A limit in dollars can't be kept, since ${model.name} has no prices. Set them, or give a limit in tokens.`,
    );
  }
  // A worker on another machine has an installation of its own.
  if (found.command === AUTO_CODE_ROVER && !autoCodeRover && !redisUrl) throw new Refusal("conflict", NO_INSTALLATION);
  return { ...found, model: model.name };
}

export const defineSchema = definitionSchema.extend({
  replace: z.boolean().optional().describe("Without it, a name that has another definition is a conflict"),
});

/** For admins, since a definition is a program that the worker's machine will run. Earlier runs keep theirs. */
export function defineAgent(context: Context, input: unknown): Definition {
  authorise(context, "admin");
  const { replace, ...given } = parseInput(defineSchema, input);
  const packages = given.packages?.length ? given.packages : undefined;
  if (packages && builtInOf(given)) throw new Refusal("bad_input", `${given.command} brings its own packages.`);
  const inside = (!builtInOf(given) && (given.inside || Boolean(packages))) || undefined;
  const definition = { ...given, inside, packages, skill: given.skill?.trim() ? unixText(given.skill) : null };
  refuseKeys(definition);
  const guidance = guidanceOf(definition);
  if (guidance) refuseLeaksOfBench(context, "Its skill", guidance);
  return atomically(context, () => {
    const earlier = definitionNamed(context, definition.name);
    if (earlier?.name === MINI)
      throw new Refusal("conflict", `${MINI} is built in. Give your variant of it another name.`);
    if (earlier && fingerprintOf(earlier) === fingerprintOf(definition)) return earlier;
    const isBuiltIn = builtInDefinitions().some(
      (each) => earlier && fingerprintOf(each) === fingerprintOf(earlier) && each.name === earlier.name,
    );
    if (earlier && !replace && !isBuiltIn) throw new WouldReplace(`There is already an agent called ${earlier.name}.`);
    // Its runs and experiments know it by the spelling that it has.
    const stored = { ...definition, name: earlier?.name ?? definition.name };
    context.db.insert(agentDefinitions).values({ definition: stored }).run();
    audit(context, "agent.define", stored.name, { command: stored.command });
    return stored;
  });
}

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
