import { z } from "zod";
import type { Ending } from "../../../grade/rules";

const positive = (most: number) => z.coerce.number<number>({ error: "must be a number" }).positive().max(most);

export const DEFAULT_LIMITS = { steps: 100, minutes: 30, tokens: 3_000_000 };

/** Each is for one instance. */
export const limitsSchema = z.object({
  steps: positive(10_000).int().default(DEFAULT_LIMITS.steps).describe("Calls of the model"),
  minutes: positive(1440).default(DEFAULT_LIMITS.minutes),
  tokens: positive(1e10).int().default(DEFAULT_LIMITS.tokens),
  dollars: positive(10_000).optional().describe("It needs the model's prices"),
});
export type Limits = z.output<typeof limitsSchema>;

export interface Meter {
  steps: number;
  input_tokens: number;
  output_tokens: number;
  /** Null where the model has no price. */
  cost_usd: number | null;
}

/** Asked before each call, so the last call may pass a limit on spending. */
export function limitReached(meter: Meter, limits: Limits): { ending: Ending; detail: string } | null {
  const stopped = (ending: Ending, limit: string) => ({ ending, detail: `It was stopped at its limit of ${limit}.` });
  if (meter.steps >= limits.steps) return stopped("step_limit", `${limits.steps} steps`);
  if ((meter.cost_usd ?? 0) >= (limits.dollars ?? Number.POSITIVE_INFINITY)) {
    return stopped("spending_limit", `$${limits.dollars}`);
  }
  const tokens = meter.input_tokens + meter.output_tokens;
  return tokens >= limits.tokens ? stopped("spending_limit", `${limits.tokens.toLocaleString("en")} tokens`) : null;
}
