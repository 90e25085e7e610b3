import { eq, sql } from "drizzle-orm";
import { releaseInstances } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import { authorise, type Context } from "../../platform";
import type { JobState } from "../../platform/rules";
import { listErrata, openErrata } from "../errata/errata";
import { listMembers, memberships } from "../releases/read";
import { idsFor } from "../releases/sealed";
import type { CheckTimes, Verdict } from "../rules/health/check";
import type { HealthView, InstanceHealthView } from "../views/health";
import type { ReleaseMember } from "../views/releases";
import { answeredChecks, MOST_CHECKS, pendingState, unansweredChecks } from "./checks";

export interface LastCheck extends CheckTimes {
  verification_id: number;
  instance_id: string;
  verdict: Verdict | null;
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
