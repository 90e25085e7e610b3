import { z } from "zod";
import { LIMITS } from "../../../engine/base";
import { modelNameSchema, splitSchema } from "../../../platform/rules";
import { MINI } from "../agents/built-in";
import { definitionSchema, flagName, flagValue, limitsSchema } from "../agents/definition";

export const METRICS = {
  resolve_rate: "Resolve rate",
  pass_at_k: "Resolved in any repeat",
  pass_every_time: "Resolved in every repeat",
} as const;
export const metricSchema = z.enum(Object.keys(METRICS) as (keyof typeof METRICS)[]);
export type Metric = z.infer<typeof metricSchema>;

export const BASELINE = "baseline";

const armRequestSchema = z.strictObject({
  name: z.string().trim().min(1).max(100).optional(),
  skill: z.string().optional().describe("NAME or NAME@VERSION. It takes the place of the baseline's skill"),
  prompt: z.string().trim().min(1).max(LIMITS.skillBytes).optional().describe("Added to the baseline's instructions"),
  flags: z.record(flagName, flagValue).optional().describe("Set over the baseline's flags"),
  model: modelNameSchema.optional().describe("It takes the place of the baseline's model"),
});
export type ArmRequest = z.infer<typeof armRequestSchema>;

/** Strict, since a setting that is misspelt and ignored would measure something else. */
export const experimentRequestSchema = z.strictObject({
  ...limitsSchema.shape,
  agent: z.string().default(MINI).describe("Its current configuration is the baseline"),
  release: z.string(),
  split: splitSchema.describe("Only the test split can lead to a promotion, and each use of it spends alpha"),
  sample: z.coerce.number<number>().int().positive().optional().describe("So many of its instances. By default, all"),
  repeats: z.coerce.number<number>().int().min(1).max(10).default(1),
  metric: metricSchema.default("resolve_rate"),
  alpha: z.coerce.number<number>().min(0.001).max(0.2).default(0.05),
  arms: z.array(armRequestSchema).max(LIMITS.experimentArms).default([]),
  grid: z
    .record(flagName, z.array(flagValue).min(1).max(LIMITS.experimentArms))
    .default({})
    .describe("Each flag's values besides the baseline's. Every combination is an arm"),
});
export type ExperimentRequest = z.output<typeof experimentRequestSchema>;

const armSchema = z.object({
  name: z.string(),
  definition: definitionSchema.extend({ model: z.string() }),
  hash: z.string().describe("Of its command, model, flags, skill and prompt"),
  learned_from: z.array(z.string()).describe("Repositories, in lower case"),
  skill: z.object({ name: z.string(), version: z.int() }).nullable(),
  cell: z.record(z.string(), flagValue).nullable().describe("In a grid, the flags that it sets"),
});
export type Arm = z.infer<typeof armSchema>;

export const planSchema = z.object({
  agent: z.string(),
  release: z.string(),
  split: splitSchema,
  instances: z.array(z.object({ instance_id: z.string(), repo: z.string() })),
  repeats: z.int(),
  metric: metricSchema,
  alpha: z.number(),
  limits: limitsSchema,
  arms: z.array(armSchema).describe("The baseline is first"),
  gate: z
    .object({ try: z.int(), alpha: z.number().describe("For each arm") })
    .nullable()
    .describe("Its share of the held-out set's alpha. Null on train"),
});
export type Plan = z.infer<typeof planSchema>;

export const spentSchema = z.object({ tokens: z.number(), usd: z.number().nullable() });

const detects = z.object({
  gain: z.number().nullable().describe("The smallest true gain in rate that is found four times in five"),
  fewest_wins: z.int(),
});
export const costSchema = z.object({ expected: spentSchema.nullable(), most: spentSchema, from_runs: z.int() });

export const forecastSchema = z.object({
  runs: z.int(),
  cost: costSchema,
  detects,
  gate: detects.extend({ try: z.int(), alpha: z.number() }).nullable(),
});
export type Forecast = z.infer<typeof forecastSchema>;

export const slotSchema = z.object({ arm: z.int(), repeat: z.int(), instance_id: z.string() });
export type Slot = z.infer<typeof slotSchema>;

/** The arms take turns on each instance, and in going first, so that a drifting model or machine favours none. */
export function interleave({ instances, arms, repeats }: Pick<Plan, "instances" | "arms" | "repeats">): Slot[] {
  return Array.from({ length: repeats }, (_unused, repeat) =>
    instances.flatMap(({ instance_id }, index) =>
      arms.map((_arm, turn) => ({ arm: (turn + index + repeat) % arms.length, repeat, instance_id })),
    ),
  ).flat();
}

export type GridCell = NonNullable<Arm["cell"]>;

/** Every combination, with fewer flags first. A flag that a cell lacks stays as the baseline has it. */
export function cellsOf(grid: ExperimentRequest["grid"]): GridCell[] {
  const cells: GridCell[] = [{}];
  for (const [flag, values] of Object.entries(grid)) {
    cells.push(...values.flatMap((value) => cells.map((cell) => ({ ...cell, [flag]: value }))));
  }
  return cells.sort((a, b) => Object.keys(a).length - Object.keys(b).length).slice(1);
}

export const nameOfCell = (cell: GridCell): string =>
  Object.entries(cell)
    .map((flag) => flag.join("="))
    .join(", ");
