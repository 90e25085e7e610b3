import { and, eq } from "drizzle-orm";
import { jobs } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../context";
import type { JobView } from "../views/jobs";
import { findJob, isOpenJob, viewJob } from "./read";

/** Takes the lease away. The worker notices at its next heartbeat, stops the work, and can't commit it. */
export function cancelJob(context: Context, id: number): JobView {
  authorise(context, "curator");
  return atomically(context, () => {
    const job = context.db
      .update(jobs)
      .set({
        state: "cancelled",
        cause: "cancelled",
        error: "Cancelled before it finished.",
        lease_owner: null,
        finished_at: new Date().toISOString(),
      })
      .where(and(eq(jobs.id, id), isOpenJob))
      .returning()
      .get();
    if (!job) throw new Refusal("conflict", `Job ${id} has already ended: it is ${findJob(context, id).state}.`);
    audit(context, "job.cancel", id);
    return viewJob(context, job);
  });
}

/** Each can be retried afterwards, as any cancelled job can. */
export function cancelPausedJobs(context: Context): { cancelled: number } {
  authorise(context, "curator");
  return atomically(context, () => {
    const paused = context.db.select({ id: jobs.id }).from(jobs).where(eq(jobs.state, "paused")).all();
    for (const { id } of paused) cancelJob(context, id);
    return { cancelled: paused.length };
  });
}
