import { z } from "zod";
import { MINI } from "../agents/built-in";
import { limitsSchema } from "../agents/definition";

const count = (most: number) => z.coerce.number<number>({ error: "must be a number" }).int().min(1).max(most);

export const LOOP_DEFAULTS = { edits: 3, screen: 20 };

export const loopSettingsSchema = z.strictObject({
  ...limitsSchema.shape,
  agent: z.string().default(MINI),
  budget: count(1e12).describe("Tokens, for the whole loop"),
  edits: count(5).default(LOOP_DEFAULTS.edits).describe("How many the model may propose"),
  screen: count(500).default(LOOP_DEFAULTS.screen).describe("On how many train instances they are screened"),
});
export type LoopSettings = z.output<typeof loopSettingsSchema>;

export const editSchema = z.object({
  title: z.string(),
  text: z.string().describe("What is added to the agent's instructions"),
  failures: z.array(z.object({ prediction_id: z.int(), instance_id: z.string() })).describe("The runs behind it"),
});
export type PromptEdit = z.infer<typeof editSchema>;

export const loopEndingSchema = z.enum(["promoted", "rejected", "inconclusive", "nothing_better", "spending_limit"]);

export const stepSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["survey", "screen", "test"]), experiment_id: z.int() }),
  z.object({
    kind: z.literal("propose"),
    edits: z.array(editSchema),
    read: z.array(z.string()).describe("The instances whose failures the model read"),
    call_id: z.int(),
  }),
  z.object({ kind: z.literal("end"), ending: loopEndingSchema, reason: z.string() }),
]);
export type LoopStep = z.infer<typeof stepSchema>;
