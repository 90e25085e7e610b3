import { z } from "zod";
import { DAY_MS } from "../../../engine/base";

const lastDayOf = (month: string): string =>
  new Date(Date.UTC(Number(month.slice(0, 4)), Number(month.slice(5)), 0)).toISOString().slice(0, 10);

export const dayAfter = (day: string): string => new Date(Date.parse(day) + DAY_MS).toISOString().slice(0, 10);

/** Providers state a month, which stands for its last day. */
export const cutoffSchema = z
  .string()
  .trim()
  .transform((text) => (/^\d{4}-(0[1-9]|1[0-2])$/.test(text) ? lastDayOf(text) : text))
  .pipe(z.iso.date("must be a month or a day, such as 2025-03 or 2025-03-31"))
  .describe("The end of the model's training data: a month or a day");
