import { and, desc, eq, inArray, ne, type SQL } from "drizzle-orm";
import { healthChecks, healthSteps, jobs, verifications, versions } from "../../../db/schema";
import { groupBy } from "../../engine/base";
import { type Context, isCurator, type Job } from "../../platform";
import { isActive } from "../../platform/rules";
import { withheldFrom } from "../releases/sealed";
import { describeDiagnosis } from "../rules/health/check";
import type { CheckView } from "../views/health";

export const MOST_CHECKS = 200;

/** Newest first. A build's log can name this machine's folders and hosts, so it is for curators, as a job's is. */
export function answeredChecks(context: Context, instanceId: string, condition?: SQL): CheckView[] {
  const { db } = context;
  const rows = db
    .select({ check: healthChecks, version: versions.hash })
    .from(healthChecks)
    .innerJoin(verifications, eq(verifications.id, healthChecks.verification_id))
    .innerJoin(versions, eq(versions.hash, verifications.version))
    .where(and(eq(versions.instance_id, instanceId), condition))
    .orderBy(desc(healthChecks.id))
    .limit(MOST_CHECKS)
    .all();
  const ids = rows.map(({ check }) => check.id);
  const allSteps = db
    .select()
    .from(healthSteps)
    .where(inArray(healthSteps.check_id, ids))
    .orderBy(healthSteps.id)
    .all();
  const steps = groupBy(allSteps, ({ check_id }) => String(check_id));
  const isWithheld = withheldFrom(context).has(instanceId);

  return rows.map(({ check, version }) => ({
    id: check.id,
    version,
    state: check.verdict,
    fault: check.fault,
    reason: describeDiagnosis(check),
    steps: (steps.get(String(check.id)) ?? []).map(({ id: _id, check_id: _check, ...step }) =>
      isWithheld || (step.kind === "build" && !isCurator(context)) ? { ...step, reason: null, log_blob: null } : step,
    ),
    job_id: isCurator(context) ? check.job_id : null,
    at: check.created_at,
  }));
}

export const pendingState = (state: Job["state"]): "queued" | "running" | "could_not_run" =>
  isActive(state) ? state : "could_not_run";

/** Checks that are under way or could not run, given each released verification's version. */
export function unansweredChecks(context: Context, versionOf: ReadonlyMap<string, string>): CheckView[] {
  const isMeant = and(
    eq(jobs.kind, "check_health"),
    inArray(jobs.subject, [...versionOf.keys()]),
    ne(jobs.state, "done"),
  );
  const rows = context.db.select().from(jobs).where(isMeant).orderBy(desc(jobs.id)).limit(MOST_CHECKS).all();
  return rows.map((job) => {
    const state = pendingState(job.state);
    const error = isCurator(context) ? job.error : null;
    const reasons = {
      queued: error ? `Trying again soon. ${error}` : "Waiting its turn",
      running: job.step ?? "Starting",
      could_not_run: error ?? "The server could not run it, which says nothing about the instance.",
    };
    return {
      id: null,
      version: versionOf.get(job.subject) ?? "",
      state,
      fault: null,
      reason: reasons[state],
      steps: [],
      job_id: isCurator(context) ? job.id : null,
      at: job.finished_at ?? job.created_at,
    };
  });
}
