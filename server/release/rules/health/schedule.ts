import { z } from "zod";
import { DAY_MS } from "../../../engine/base";
import type { Setting } from "../../../platform/rules";
import type { Verdict } from "./check";

export const DEFAULT_EVERY_DAYS = 7;

export const scheduleSchema = z.object({
  every_days: z.number().min(0).max(365).describe("How long after its last check an instance is due. 0 is never"),
});

export interface CheckTimes {
  verdict?: Verdict | null;
  released_at: string;
  checked_at: string | null;
  /** When a check last ended, with or without an answer. */
  tried_at: string | null;
}

/** Publishing counts as a check. A suspect is due at once. One that could not run is tried again a day later at most. */
export function dueAt({ verdict, released_at, checked_at, tried_at }: CheckTimes, everyDays: number): number {
  const regular = Date.parse(checked_at ?? released_at) + (verdict === "suspect" ? 0 : everyDays * DAY_MS);
  return tried_at ? Math.max(regular, Date.parse(tried_at) + Math.min(everyDays, 1) * DAY_MS) : regular;
}

export const HEALTH_EVERY_DAYS: Setting<number> = { name: "health_every_days", initial: DEFAULT_EVERY_DAYS };
