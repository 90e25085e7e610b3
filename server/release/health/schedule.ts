import { and, eq, sql } from "drizzle-orm";
import { z } from "zod";
import { hasRow } from "../../../db/rows";
import { jobs, releaseInstances } from "../../../db/schema";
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
import type { JobState } from "../../platform/rules";
import { listErrata, openErrata } from "../errata/errata";
import { listMembers, memberships } from "../releases/read";
import { idsFor } from "../releases/sealed";
import { type CheckTimes, dueAt, HEALTH_EVERY_DAYS, type Health, scheduleSchema } from "../rules";
import type { HealthView, InstanceHealthView, ScheduleView } from "../views/health";
import type { ReleaseMember } from "../views/releases";
import { answeredChecks, MOST_CHECKS, pendingState, unansweredChecks } from "./checks";

interface LastCheck extends CheckTimes {
  verification_id: number;
  instance_id: string;
  verdict: Health | null;
  job_state: JobState | null;
}

/** For each verification that any release holds, its newest answer and its newest job. */
export function lastChecks({ db }: Context): LastCheck[] {
  return db.all<LastCheck>(sql`
    select member.*, answer.verdict, answer.created_at as checked_at, job.state as job_state, job.finished_at as tried_at
    from (
      select verification_id, instance_id, min(created_at) as released_at
      from release_instances join releases on releases.name = release_instances.release group by verification_id
    ) member
    left join health_checks answer
      on answer.id = (select max(id) from health_checks where verification_id = member.verification_id)
    left join jobs job on job.id = (
      select max(id) from jobs where kind = 'check_health' and subject = cast(member.verification_id as text)
    )`);
}

/** What a release holds or, without one, each version that any does. */
function releasedVersions(context: Context, release?: string): ReleaseMember[] {
  if (release !== undefined) return listMembers(context, release);
  return [...new Map(memberships(context).map((member) => [member.verification_id, member])).values()];
}

export function listHealth(context: Context, release?: string): HealthView[] {
  authorise(context, "public");
  const last = new Map(lastChecks(context).map((each) => [each.verification_id, each]));
  const withErrata = new Set(openErrata(context).map(({ version }) => version));
  return releasedVersions(context, release)
    .map(idsFor(context).on)
    .map(({ instance_id, verification_id, title, version }) => {
      const { verdict, checked_at = null, job_state } = last.get(verification_id) ?? {};
      return {
        instance_id,
        verification_id,
        title,
        state: verdict ?? "unchecked",
        checked_at,
        pending: job_state && job_state !== "done" ? pendingState(job_state) : null,
        has_erratum: withErrata.has(version),
      };
    });
}

/** The checks and errata of every released version of it. */
export function getInstanceHealth(context: Context, given: string): InstanceHealthView {
  authorise(context, "public");
  const ids = idsFor(context);
  const id = ids.meant(given);
  const members = memberships(context, eq(releaseInstances.instance_id, id));
  if (members.length === 0) throw new Refusal("not_found", `No release holds "${given}".`);
  const versionOf = new Map(members.map(({ verification_id, version }) => [String(verification_id), version]));
  const checks = [...unansweredChecks(context, versionOf), ...answeredChecks(context, id)];
  return {
    instance_id: ids.shown(id),
    checks: checks.sort((a, b) => b.at.localeCompare(a.at)).slice(0, MOST_CHECKS),
    errata: listErrata(context, { instance: given }),
  };
}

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
