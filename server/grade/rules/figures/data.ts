import { z } from "zod";
import { rateSchema } from "../board/scores";

export const figureKindSchema = z.enum(["intervals", "cost", "time", "components", "matrix"]);
export type FigureKind = z.infer<typeof figureKindSchema>;

export const FIGURE_TITLES: Record<FigureKind, string> = {
  intervals: "Resolve rates with their 95% intervals",
  cost: "Cost against resolve rate",
  time: "Resolve rate by when the bug was fixed",
  components: "Resolve rate by component",
  matrix: "Systems by instances",
};

const named = z.object({ name: z.string() });
const withCutoff = named.extend({ training_cutoff: z.string().nullable() });
const rates = z.array(z.number());

const about = z.object({
  title: z.string(),
  scope: z.string().describe("The board and the slice, with its number of instances"),
  obstacle: z.string().nullable().describe("Why there is nothing to draw"),
});

const intervals = about.extend({
  kind: z.literal("intervals"),
  rows: z.array(named.extend({ ...rateSchema.shape, rank: z.string(), control: z.boolean() })),
});

const cost = about.extend({
  kind: z.literal("cost"),
  rows: z.array(named.extend({ rate: z.number(), cost_usd: z.number(), partial: z.boolean(), on_front: z.boolean() })),
  without_cost: z.int(),
});

const time = about.extend({
  kind: z.literal("time"),
  columns: z.array(z.object({ label: z.string(), instances: z.int(), step: z.int(), first_day: z.string() })),
  rows: z.array(withCutoff.extend({ rates })),
});

const components = about.extend({
  kind: z.literal("components"),
  columns: z.array(z.object({ label: z.string(), instances: z.int() })),
  rows: z.array(named.extend({ rates })),
});

const matrix = about.extend({
  kind: z.literal("matrix"),
  columns: z.array(z.object({ instance_id: z.string(), fixed_on: z.string().nullable() })),
  rows: z.array(
    withCutoff.extend({
      outcomes: z.array(z.string()).describe("For each run, a letter an instance. R is resolved"),
      prediction_ids: z.array(z.int()).describe("Of its one run, on a small board. 0 where there is none"),
    }),
  ),
});

export const figureSchema = z.discriminatedUnion("kind", [intervals, cost, time, components, matrix]);
export type Figure<Kind extends FigureKind = FigureKind> = Extract<z.infer<typeof figureSchema>, { kind: Kind }>;
