import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { STEADY_SLACK_MS, steadyNow } from "../engine/base";

/** This is `liesAhead` for a column. */
export const isAhead = (deadline: SQLWrapper, longestMs: number, now = steadyNow()): SQL =>
  sql`(${deadline} > ${now} and ${deadline} <= ${now + longestMs + STEADY_SLACK_MS})`;

/** A reading of the steady clock lies within the last so many milliseconds. 0 stands for never. */
export const isRecent = (reading: SQLWrapper, milliseconds: number, now = steadyNow()): SQL =>
  sql`(${reading} > ${Math.max(now - milliseconds, 0)} and ${reading} <= ${now + STEADY_SLACK_MS})`;
