import { z } from "zod";
import { callOutcomeSchema, messageSchema } from "../../engine/task";

export const callSummary = z.object({
  id: z.int(),
  job_id: z.int().nullable(),
  prompt_version: z.string(),
  endpoint: z.string(),
  model_asked: z.string(),
  model: z.string().nullable().describe("The model that answered, as its reply names it"),
  outcome: callOutcomeSchema,
  error: z.string().nullable(),
  input_tokens: z.int().nullable(),
  output_tokens: z.int().nullable(),
  cost_usd: z.number().nullable().describe("Null where it is unknown: no price is set, or no usage was reported"),
  duration_ms: z.int(),
  request_blob: z.string(),
  response_blob: z.string().nullable(),
  created_at: z.string(),
});
export type CallSummary = z.infer<typeof callSummary>;

export const callView = callSummary.extend({
  messages: z.array(messageSchema.extend({ role: z.string().describe("An agent's may be any, such as tool") })),
  reply: z.string().nullable(),
});
export type CallView = z.infer<typeof callView>;

const cap = z.object({ tokens: z.number(), usd: z.number().nullable() });

export const settingsView = z.object({
  model: z
    .object({
      endpoint: z.string(),
      name: z.string(),
      has_key: z.boolean(),
      prices: z.object({ input: z.number(), output: z.number() }).nullable().describe("Dollars for a million tokens"),
    })
    .nullable(),
  caps: z.object({ job: cap, day: cap }),
  repair: cap.extend({ rounds: z.int(), minutes: z.int() }).describe("For one attempt at reproducing a candidate"),
  today: z.object({
    calls: z.int(),
    cost_usd: z.number().nullable(),
    calls_of_unknown_cost: z.int(),
    counted: z.object({ tokens: z.number(), usd: z.number() }).describe("Towards the day's cap, with estimates"),
  }),
  judge: z.object({ votes: z.int(), prompts: z.array(z.string()) }),
  github: z.object({ api_url: z.string(), has_token: z.boolean() }),
  variables: z.array(z.object({ name: z.string(), value: z.string().nullable(), is_set: z.boolean() })),
});
export type SettingsView = z.infer<typeof settingsView>;

export const connectionView = z.object({ ok: z.boolean(), detail: z.string(), call_id: z.int().nullable() });
export type ConnectionView = z.infer<typeof connectionView>;
