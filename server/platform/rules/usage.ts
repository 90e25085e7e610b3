import { z } from "zod";

/** What a system spent on a prediction, by its own account. Null is not known, which is not nothing. */
export const usageSchema = z.object({
  cost_usd: z.number().nullable(),
  input_tokens: z.number().nullable(),
  output_tokens: z.number().nullable(),
  model_calls: z.number().nullable(),
  duration_seconds: z.number().nullable(),
});
export type Usage = z.infer<typeof usageSchema>;

export const USAGE_FIELDS = usageSchema.keyof().options;

export function byUsageField<Value>(valueFor: (field: keyof Usage) => Value): Record<keyof Usage, Value> {
  return Object.fromEntries(USAGE_FIELDS.map((field) => [field, valueFor(field)])) as Record<keyof Usage, Value>;
}

/** Each figure from the first source that has it. */
export const mergeUsage = (...sources: (Partial<Usage> | undefined)[]): Usage =>
  byUsageField((field) => sources.map((source) => source?.[field]).find((value) => typeof value === "number") ?? null);

export const systemSchema = z.object({
  agent: z.string().nullable(),
  model: z.string().nullable(),
  configuration: z.string().nullable().describe("As text, with keys redacted"),
});
export type System = z.infer<typeof systemSchema>;
