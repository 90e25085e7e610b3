import { z } from "zod";

export const eventTypeSchema = z.enum(["release.published", "grading.finished", "instance.rotten", "test"]);
export type EventType = z.infer<typeof eventTypeSchema>;

export const deliveryStateSchema = z.enum(["waiting", "delivered", "failed"]);
export type DeliveryState = z.infer<typeof deliveryStateSchema>;

export const deliveryFailureSchema = z.object({ at: z.string(), error: z.string() });
export type DeliveryFailure = z.infer<typeof deliveryFailureSchema>;

export const DELIVERY_TIMEOUT_SECONDS = 10;

const HOUR = 3600;
/** After each failure in turn. Together they are nearly three days, which outlasts a weekend. */
const WAITS_IN_SECONDS = [5, 60, 300, HOUR / 2, 2 * HOUR, 5 * HOUR, 12 * HOUR, 24 * HOUR, 24 * HOUR];

/** Milliseconds until the next attempt, or null to give up. A test is tried once, as someone waits for its answer. */
export function waitAfter(type: EventType, failures: number): number | null {
  const seconds = type === "test" ? undefined : WAITS_IN_SECONDS[failures - 1];
  return seconds === undefined ? null : seconds * 1000;
}
