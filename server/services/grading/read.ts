import { desc, eq, isNull, type SQL, sql } from "drizzle-orm";
import { evaluations, jobs, predictions, submissions } from "../../../db/schema";
import { Refusal } from "../../domain/errors";
import { isActive } from "../../domain/states";
import type { PredictionView, ResultView, SubmissionView } from "../../views/grading";
import type { Context } from "../context";
import { findVerification, findVersion } from "../instances/evidence";
import { newestJobOn, viewJob } from "../jobs/read";
import { listMembers } from "../releases/read";

type Submission = typeof submissions.$inferSelect;

const RECENT = 20;

/** Where each matching prediction stands: its newest evaluation or, without one, its newest job. */
function results({ db }: Context, condition: SQL, limit = -1): ResultView[] {
  const rows = db
    .select({
      instance_id: predictions.instance_id,
      prediction_id: predictions.id,
      evaluation: { outcome: evaluations.outcome, reason: evaluations.reason },
      job: { state: jobs.state, step: jobs.step, cause: jobs.cause, error: jobs.error },
    })
    .from(predictions)
    .leftJoin(
      evaluations,
      sql`${evaluations.id} = (select max(id) from evaluations where prediction_id = ${predictions.id})`,
    )
    .leftJoin(
      jobs,
      sql`${jobs.id} = (select max(id) from jobs where kind = 'evaluate' and subject = cast(${predictions.id} as text))`,
    )
    .where(condition)
    .orderBy(desc(predictions.id))
    .limit(limit)
    .all();

  return rows.map(({ evaluation, job, ...ids }): ResultView => {
    if (evaluation) return { ...ids, state: evaluation.outcome, reason: evaluation.reason, cause: null };
    if (job?.state === "running") return { ...ids, state: "running", reason: job.step ?? "Starting", cause: null };
    if (job?.state === "queued") {
      return {
        ...ids,
        state: "queued",
        reason: job.error ? `Trying again soon. ${job.error}` : "Waiting its turn",
        cause: null,
      };
    }
    return { ...ids, state: "could_not_run", reason: job?.error ?? "It was never queued.", cause: job?.cause ?? null };
  });
}

export function submissionState(all: readonly ResultView[]): SubmissionView["state"] {
  if (all.some((result) => isActive(result.state))) return "grading";
  return all.some((result) => result.state === "could_not_run") ? "could_not_run" : "graded";
}

export const countResolved = (all: readonly ResultView[]): number =>
  all.filter((result) => result.state === "resolved").length;

/** It has a result for every instance of its split, so leaving one out never raises its rate. */
function viewSubmission(context: Context, submission: Submission): SubmissionView {
  const given = new Map(
    results(context, eq(predictions.submission_id, submission.id)).map((each) => [each.instance_id, each]),
  );
  const all = listMembers(context, submission.release, submission.split).map(
    ({ instance_id }): ResultView =>
      given.get(instance_id) ?? {
        instance_id,
        prediction_id: null,
        state: "no_patch",
        reason: "The file has no prediction for this instance.",
        cause: null,
      },
  );
  return { ...submission, state: submissionState(all), resolved: countResolved(all), total: all.length, results: all };
}

function findSubmission({ db }: Context, id: number): Submission {
  const submission = db.select().from(submissions).where(eq(submissions.id, id)).get();
  if (!submission) throw new Refusal("not_found", `There is no submission ${id}.`);
  return submission;
}

export function getSubmission(context: Context, id: number): SubmissionView {
  return viewSubmission(context, findSubmission(context, id));
}

/** Newest first: all of one release, controls included, or the latest uploads to any. */
export function listSubmissions(context: Context, release?: string): SubmissionView[] {
  return context.db
    .select()
    .from(submissions)
    .where(release ? eq(submissions.release, release) : isNull(submissions.control))
    .orderBy(desc(submissions.id))
    .limit(release ? -1 : RECENT)
    .all()
    .map((submission) => viewSubmission(context, submission));
}

export function listRecentTries(context: Context): ResultView[] {
  return results(context, isNull(predictions.submission_id), RECENT);
}

export function getPrediction(context: Context, id: number): PredictionView {
  const { db } = context;
  const prediction = db.select().from(predictions).where(eq(predictions.id, id)).get();
  const [result] = results(context, eq(predictions.id, id));
  if (!prediction || !result) throw new Refusal("not_found", `There is no prediction ${id}.`);

  const evaluation = db
    .select()
    .from(evaluations)
    .where(eq(evaluations.prediction_id, id))
    .orderBy(desc(evaluations.id))
    .get();
  const version = findVersion(context, findVerification(context, prediction.verification_id).version);
  const submission = prediction.submission_id ? findSubmission(context, prediction.submission_id) : null;
  const job = newestJobOn(context, "evaluate", String(id));
  return {
    ...result,
    prediction_id: id,
    title: version.content.title,
    version: version.hash,
    verification_id: prediction.verification_id,
    submission: submission && {
      id: submission.id,
      name: submission.name,
      release: submission.release,
      control: submission.control,
    },
    patch_blob: prediction.patch_blob,
    repairs: prediction.repairs,
    set_aside: evaluation?.set_aside ?? [],
    tests: evaluation?.tests ?? [],
    build: evaluation?.build ?? null,
    run: evaluation?.run ?? null,
    job: job && viewJob(job),
    created_at: prediction.created_at,
  };
}
