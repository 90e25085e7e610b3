import { and, desc, eq, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import { finderOf, IS_NEWEST_EVALUATION } from "../../../db/rows";
import { evaluations, jobs, predictions, submissions } from "../../../db/schema";
import { type Cause, orNotFound, pick } from "../../engine/base";
import {
  authorise,
  awaitsWorkers,
  type Context,
  findLiveWorker,
  isCurator,
  mayManage,
  newestJobOn,
  viewJob,
} from "../../platform";
import { isActive } from "../../platform/rules";
import { listMembers } from "../../release";
import { findVerification, findVersion } from "../../reproduce";
import { isShownTo, visibilityOf } from "../entries/visibility";
import type { PredictionView, ResultView, SubmissionView } from "../views/grading";
import { withholdPrediction, withholdResults } from "./withhold";

export type Submission = typeof submissions.$inferSelect;

export const findPrediction = finderOf(predictions, "prediction");

export function newestEvaluation({ db }: Context, predictionId: number): typeof evaluations.$inferSelect | undefined {
  return db
    .select()
    .from(evaluations)
    .where(eq(evaluations.prediction_id, predictionId))
    .orderBy(desc(evaluations.id))
    .get();
}

const RECENT = 20;

/** A curator's lists have everyone's work, and a submitter's their own. */
const isListed = (context: Context, { account_id }: typeof submissions | typeof predictions): SQL | undefined =>
  isCurator(context) ? undefined : eq(account_id, context.caller.account_id ?? "");

const whyNotRun = (cause: Cause | null): string =>
  cause === "gold_fails"
    ? "The gold patch fails here too, so this patch is not to blame. Curators have been told."
    : "The server could not run it.";

/** Where each matching prediction stands: its newest evaluation or, without one, its newest job. */
export function results(context: Context, condition: SQL | undefined, limit = -1): ResultView[] {
  const rows = context.db
    .select({
      instance_id: predictions.instance_id,
      prediction_id: predictions.id,
      evaluation: { outcome: evaluations.outcome, reason: evaluations.reason },
      job: { state: jobs.state, step: jobs.step, cause: jobs.cause, error: jobs.error },
    })
    .from(predictions)
    .leftJoin(evaluations, IS_NEWEST_EVALUATION)
    .leftJoin(
      jobs,
      sql`${jobs.id} = (select max(id) from jobs where kind = 'evaluate' and subject = cast(${predictions.id} as text))`,
    )
    .where(condition)
    .orderBy(desc(predictions.id))
    .limit(limit)
    .all();

  const isStalled = rows.some(({ job }) => job?.state === "queued") && awaitsWorkers(findLiveWorker(context));
  const waiting = isStalled ? "Waiting, as the server has no worker that can run it just now" : "Waiting its turn";
  return rows.map(({ evaluation, job, ...ids }): ResultView => {
    if (evaluation) return { ...ids, state: evaluation.outcome, reason: evaluation.reason, cause: null };
    // A job's own words can name this machine's folders and hosts.
    const said = isCurator(context) ? job : { step: "Grading", error: job?.error && whyNotRun(job.cause) };
    if (job?.state === "running") return { ...ids, state: "running", reason: said?.step ?? "Starting", cause: null };
    if (job?.state === "queued") {
      return {
        ...ids,
        state: "queued",
        reason: said?.error ? `Trying again soon. ${said.error}` : waiting,
        cause: null,
      };
    }
    return { ...ids, state: "could_not_run", reason: said?.error ?? "It was never queued.", cause: job?.cause ?? null };
  });
}

function submissionState(all: readonly ResultView[]): SubmissionView["state"] {
  if (all.some((result) => isActive(result.state))) return "grading";
  return all.some((result) => result.state === "could_not_run") ? "could_not_run" : "graded";
}

/** It has a result for every instance of its split, so leaving one out never raises its rate. */
function viewSubmission(context: Context, submission: Submission): SubmissionView {
  const given = new Map(
    results(context, eq(predictions.submission_id, submission.id)).map((each) => [each.instance_id, each]),
  );
  const origin = submission.carried_from ? findSubmission(context, submission.carried_from) : null;
  const all = listMembers(context, submission.release, submission.split).map(
    ({ instance_id }): ResultView =>
      given.get(instance_id) ?? {
        instance_id,
        prediction_id: null,
        state: "no_patch",
        reason: `The ${origin ? `upload to ${origin.release}` : "file"} has no prediction for this instance.`,
        cause: null,
      },
  );
  const { account_id: _owner, configuration_blob: _settings, stated_cost_usd: _cost, ...shown } = submission;
  const may_manage = mayManage(context, submission);
  return {
    ...shown,
    // The file may hold more than its owner meant to publish.
    ...(!may_manage && { file_blob: null, ignored_ids: [] }),
    may_manage,
    visibility: visibilityOf(context, submission),
    carried_from: origin && { id: origin.id, name: origin.name, release: origin.release },
    missing: all.filter((result) => result.prediction_id === null).length,
    state: submissionState(all),
    resolved: all.filter((result) => result.state === "resolved").length,
    total: all.length,
    results: withholdResults(context, all),
  };
}

/** One that is hidden from the caller can't be told from none. */
function findSubmission(context: Context, id: number, what = `submission ${id}`): Submission {
  const isShown = and(eq(submissions.id, id), isShownTo(context));
  return orNotFound(context.db.select().from(submissions).where(isShown).get(), what);
}

export function getSubmission(context: Context, id: number): SubmissionView {
  authorise(context, "public");
  return viewSubmission(context, findSubmission(context, id));
}

/** All of one release, controls included, or the latest uploads to any. */
export function listingOf(
  context: Context,
  release: string | undefined,
  onlyControls: boolean,
): { condition: SQL | undefined; limit: number } {
  const condition = release
    ? and(eq(submissions.release, release), onlyControls ? isNotNull(submissions.control) : isShownTo(context))
    : and(isNull(submissions.control), isNull(submissions.carried_from), isListed(context, submissions));
  return { condition, limit: release ? -1 : RECENT };
}

/** Newest first. */
export function listSubmissions(context: Context, release?: string, onlyControls = false): SubmissionView[] {
  authorise(context, release ? "public" : "submitter");
  const { condition, limit } = listingOf(context, release, onlyControls);
  return context.db
    .select()
    .from(submissions)
    .where(condition)
    .orderBy(desc(submissions.id))
    .limit(limit)
    .all()
    .map((submission) => viewSubmission(context, submission));
}

export function listRecentTries(context: Context): ResultView[] {
  authorise(context, "submitter");
  const isTry = and(
    isNull(predictions.submission_id),
    sql`${predictions.id} not in (select prediction_id from trials)`,
    sql`${predictions.id} not in (select prediction_id from publication_controls)`,
  );
  const tries = results(context, and(isTry, isListed(context, predictions)), RECENT);
  return withholdResults(context, tries);
}

export function getPrediction(context: Context, id: number): PredictionView {
  authorise(context, "public");
  const prediction = findPrediction(context, id);
  const [result] = results(context, eq(predictions.id, id)) as [ResultView];
  // A single try is on no leaderboard, and may be of something unreleased.
  if (prediction.submission_id === null && !mayManage(context, prediction)) authorise(context, "curator");

  const evaluation = newestEvaluation(context, id);
  const version = findVersion(context, findVerification(context, prediction.verification_id).version);
  const submission = prediction.submission_id
    ? findSubmission(context, prediction.submission_id, `prediction ${id}`)
    : null;
  const job = isCurator(context) ? newestJobOn(context, "evaluate", id) : null;
  const view = {
    ...result,
    prediction_id: id,
    title: version.content.title,
    version: version.hash,
    verification_id: prediction.verification_id,
    submission: submission && pick(submission, "id", "name", "release", "control"),
    patch_blob: prediction.patch_blob,
    repairs: [...prediction.repairs, ...(evaluation?.run?.repairs ?? [])],
    set_aside: evaluation?.set_aside ?? [],
    tests: evaluation?.tests ?? [],
    build: isCurator(context) ? (evaluation?.build ?? null) : null,
    run: evaluation?.run ?? null,
    job: job && viewJob(context, job),
    created_at: prediction.created_at,
  };
  return withholdPrediction(context, view, mayManage(context, submission ?? prediction));
}
