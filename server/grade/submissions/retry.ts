import { and, eq, inArray, sql } from "drizzle-orm";
import { jobs } from "../../../db/schema";
import type { Cause } from "../../engine/base";
import type { SandboxStatus } from "../../engine/task";
import { allowsUnisolated, authorise, BATCH, type Context, isStuck, retryStuckJobs } from "../../platform";
import type { SubmissionView } from "../views/grading";
import { getSubmission } from "./read";

const MAY_PASS: Cause[] = [
  "engine_down",
  "disturbed",
  "gold_fails",
  "needs_opt_in",
  "missing_tool",
  "network",
  "interrupted",
  "unexpected",
];
/** Before each further job. They run out, as a patch that brings its container down would fail for ever. */
const WAITS_IN_MINUTES = [0, 2, 10, 60, 360];

/** Grades again only what could not run. */
export function retrySubmission(context: Context, id: number): SubmissionView {
  authorise(context, "submitter");
  if (!getSubmission(context, id).may_manage) authorise(context, "curator");
  retryStuckJobs(context, { batch: BATCH.submission(id) });
  return getSubmission(context, id);
}

/** Once a worker's sandbox can run patches, queues again those that could not run for a cause that may have passed. */
export function retryGradingIfAble(context: Context, sandbox: SandboxStatus | null, now = Date.now()): void {
  if (!sandbox?.ready) return;
  if (sandbox.kind === "local" && !sandbox.chosen_by_setting && !allowsUnisolated(context)) return;
  const stuck = context.db
    .select({
      id: jobs.id,
      finished_at: jobs.finished_at,
      tries: sql<number>`(select count(*) from jobs same where same.kind = 'evaluate' and same.subject = jobs.subject)`,
    })
    .from(jobs)
    .where(and(eq(jobs.state, "failed"), eq(jobs.kind, "evaluate"), inArray(jobs.cause, MAY_PASS), isStuck))
    .all();
  for (const { id, finished_at, tries } of stuck) {
    const minutes = WAITS_IN_MINUTES[tries - 1] ?? Number.POSITIVE_INFINITY;
    const waited = now - Date.parse(finished_at ?? "");
    // A job that ended in the future did so before the clock was set back.
    if (waited >= minutes * 60_000 || (waited < 0 && Number.isFinite(minutes))) retryStuckJobs(context, { id });
  }
}
