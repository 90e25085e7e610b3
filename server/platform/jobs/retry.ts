import { and, eq, inArray, sql } from "drizzle-orm";
import { jobs } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../context";
import type { JobView } from "../views/jobs";
import { insertJob, tryAtOnce } from "./enqueue";
import { findJob, type Job, newestJobOn, viewJob } from "./read";
import { subjectOf } from "./stage";

/** Failed or cancelled, and not tried again since. A candidate's jobs are one chain, so any later one stands for it. */
export const isStuck = and(
  inArray(jobs.state, ["failed", "cancelled"]),
  sql`not exists (
    select 1 from jobs later indexed by jobs_by_subject
    where later.kind = ${jobs.kind} and later.subject = ${jobs.subject} and later.batch = ${jobs.batch}
      and later.id > ${jobs.id}
  )`,
  sql`not (${jobs.batch} like 'candidate:%' and exists (
    select 1 from jobs later where later.batch = ${jobs.batch} and later.id > ${jobs.id}
  ))`,
);

/** Queues each stuck job anew, and each that waits out a limit. The old one stays, with its log. */
export function retryStuckJobs(context: Context, filter: Partial<Pick<Job, "id" | "batch" | "cause">>): Job[] {
  const matches = Object.entries(filter).map(([column, value]) =>
    eq(jobs[column as keyof typeof filter], sql`${value}`),
  );
  return atomically(context, () => {
    if (tryAtOnce(context, and(...matches)) > 0) audit(context, "job.retry", filter.id ?? filter.batch ?? "");
    const stuck = context.db
      .select()
      .from(jobs)
      .where(and(isStuck, ...matches))
      .all();
    for (const job of stuck) {
      insertJob(context, job);
      audit(context, "job.retry", job.id);
    }
    return stuck;
  });
}

export function retryJob(context: Context, id: number): JobView {
  authorise(context, "curator");
  const job = findJob(context, id);
  const isLimited = job.state === "paused" && job.cause === "rate_limit";
  if (retryStuckJobs(context, { id }).length === 0 && !isLimited) {
    throw new Refusal("conflict", `Job ${id} needs no retry: it has not failed, or has been tried again since.`);
  }
  return viewJob(context, newestJobOn(context, job.kind, subjectOf(context, job.kind, job.subject)) ?? job);
}
