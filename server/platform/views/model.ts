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
