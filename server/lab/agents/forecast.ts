import { eq, sql } from "drizzle-orm";
import { agentAttempts, agentRuns, experiments, predictions, trials } from "../../../db/schema";
import { type Context, pricesOf } from "../../platform";
import { sum } from "../../platform/rules";
import type { Forecast, Limits } from "../rules";
import { isAboutAgent } from "./definitions";

type Cost = Forecast["cost"];

interface Spent {
  model: string;
  input: number;
  output: number;
  usd: number | null;
}

function earlierAttempts({ db }: Context, agent: string): Spent[] {
  const spentIn = (table: typeof predictions | typeof agentAttempts) => ({
    input: sql<number>`coalesce(${table.input_tokens}, 0)`,
    output: sql<number>`coalesce(${table.output_tokens}, 0)`,
    usd: table.cost_usd,
  });
  const modelOfArm = sql<string>`${experiments.plan} -> '$.arms' -> ${trials.arm} ->> '$.definition.model'`;
  return [
    ...db
      .select({ ...spentIn(predictions), model: modelOfArm })
      .from(trials)
      .innerJoin(predictions, eq(predictions.id, trials.prediction_id))
      .innerJoin(experiments, eq(experiments.id, trials.experiment_id))
      .where(isAboutAgent(agent))
      .all(),
    ...db
      .select({ ...spentIn(agentAttempts), model: sql<string>`${agentRuns.definition} ->> '$.model'` })
      .from(agentAttempts)
      .innerJoin(agentRuns, eq(agentRuns.id, agentAttempts.run_id))
      .where(sql`${agentRuns.definition} ->> '$.name' = ${agent}`)
      .all(),
  ];
}

/** Goes by the agent's earlier attempts with this model, or else by their tokens with any model, at this one's prices. */
export function forecastCost(context: Context, agent: string, model: string, attempts: number, limits: Limits): Cost {
  const all = earlierAttempts(context, agent);
  const alike = all.filter((each) => each.model === model);
  const earlier = alike.length > 0 ? alike : all;
  const connected = context.config.connections.named(model);
  const prices = connected && pricesOf(connected);
  const priced = (input: number, output: number): number | null =>
    prices && (input * prices.input + output * prices.output) / 1e6;
  const forAll = (each: (number | null)[], limit = Number.POSITIVE_INFINITY): number | null => {
    const known = each.filter((value) => value !== null);
    return known.length > 0 ? (attempts * sum(known.map((value) => Math.min(value, limit)))) / known.length : null;
  };
  const tokens = forAll(
    earlier.map(({ input, output }) => input + output),
    limits.tokens,
  );
  const costs = earlier.map((each) => (each.model === model ? each.usd : null) ?? priced(each.input, each.output));
  return {
    expected: tokens === null ? null : { tokens, usd: forAll(costs, limits.dollars) },
    most: { tokens: attempts * limits.tokens, usd: forAll([limits.dollars ?? priced(0, limits.tokens)]) },
    from_runs: earlier.length,
  };
}

/** What is unknown of one part is unknown of the whole. */
export function totalCost(costs: readonly Cost[]): Cost {
  const add = (parts: Cost["most"][]): Cost["most"] => ({
    tokens: sum(parts.map(({ tokens }) => tokens)),
    usd: parts.some(({ usd }) => usd === null) ? null : sum(parts.map(({ usd }) => usd ?? 0)),
  });
  const expected = costs.flatMap((cost) => cost.expected ?? []);
  return {
    expected: expected.length === costs.length ? add(expected) : null,
    most: add(costs.map(({ most }) => most)),
    from_runs: Math.min(...costs.map(({ from_runs }) => from_runs)),
  };
}
