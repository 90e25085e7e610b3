import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { hasRow } from "../../../db/rows";
import { jobs } from "../../../db/schema";
import { listSome, parseInput, Refusal } from "../../engine/base";
import {
  atomically,
  audit,
  authorise,
  BATCH,
  type Context,
  enqueue,
  isOpenJob,
  PRIORITY,
  readSetting,
  writeSetting,
} from "../../platform";
import { dueAt, HEALTH_EVERY_DAYS, scheduleSchema } from "../rules/health/check";
import type { HealthView, ScheduleView } from "../views/health";
import { type LastCheck, lastChecks, listHealth } from "./read";

export const startChecksSchema = z.object({
  release: z.string().optional().describe("By default, every version that any release holds"),
  instances: z.array(z.string()).default([]).describe("By default, all"),
});

function queueCheck(
  context: Context,
  { instance_id, verification_id }: Pick<HealthView, "instance_id" | "verification_id">,
  priority?: number,
): void {
  const job = { subject: verification_id, batch: BATCH.health(verification_id), title: instance_id };
  enqueue(context, { kind: "check_health", ...job, priority });
}

/** Queues checks now, whatever the schedule says. */
export function startChecks(context: Context, input: unknown): HealthView[] {
  authorise(context, "curator");
  const { release, instances } = parseInput(startChecksSchema, input);
  const named = new Set(instances);
  const chosen = (): HealthView[] =>
    listHealth(context, release).filter(({ instance_id }) => named.size === 0 || named.has(instance_id));

  return atomically(context, () => {
    const members = chosen();
    const found = new Set(members.map(({ instance_id }) => instance_id));
    const unknown = instances.filter((id) => !found.has(id));
    if (unknown.length > 0) {
      const where = release === undefined ? "No release holds" : `Release ${release} doesn't hold`;
      throw new Refusal("not_found", `${where} ${listSome(unknown)}.`);
    }
    if (members.length === 0)
      throw new Refusal("conflict", "Nothing has been released yet, so there is nothing to check.");
    // Someone is waiting for a single check.
    for (const member of members) queueCheck(context, member, members.length === 1 ? PRIORITY.single : undefined);
    audit(context, "health.check", release ?? "every release", { instances: members.length });
    return chosen();
  });
}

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
