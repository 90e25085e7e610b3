import { and, eq } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { jobs } from "../../../db/schema";
import { parseInput } from "../../engine/base";
import { atomically, authorise, type Context, isOpenJob, readSetting, writeSetting } from "../../platform";
import { dueAt, HEALTH_EVERY_DAYS, scheduleSchema } from "../rules/health/schedule";
import type { ScheduleView } from "../views/health";
import { type LastCheck, lastChecks } from "./read";
import { queueCheck } from "./start";

function nextDue(context: Context): { member: LastCheck; at: number } | undefined {
  const everyDays = readSetting(context, HEALTH_EVERY_DAYS);
  if (everyDays === 0) return undefined;
  const all = lastChecks(context).map((member) => ({ member, at: dueAt(member, everyDays) }));
  return all.sort((a, b) => a.at - b.at)[0];
}

export function getSchedule(context: Context): ScheduleView {
  authorise(context, "public");
  const next = nextDue(context);
  return {
    every_days: readSetting(context, HEALTH_EVERY_DAYS),
    next_at: next ? new Date(next.at).toISOString() : null,
  };
}

export function changeSchedule(context: Context, input: unknown): ScheduleView {
  authorise(context, "curator");
  const { every_days } = parseInput(scheduleSchema, input);
  atomically(context, () => writeSetting(context, HEALTH_EVERY_DAYS, every_days));
  return getSchedule(context);
}

/** One at a time, as a build from scratch is slow and would otherwise take every worker from grading. */
export function startCheckIfDue(context: Context, now = Date.now()): void {
  if (hasRow(context.db, jobs, and(eq(jobs.kind, "check_health"), isOpenJob))) return;
  const next = nextDue(context);
  // Two workers choose the same instance, which is then queued once.
  if (next && next.at <= now) queueCheck(context, next.member);
}
