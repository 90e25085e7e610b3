import { and, countDistinct, desc, eq, gt, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import { finderOf, IS_NEWEST_EVALUATION, newestRow } from "../../../db/rows";
import { evaluations, jobs, predictions, submissions } from "../../../db/schema";
import { type Cause, clip, DAY_MS, orNotFound, pick, Refusal } from "../../engine/base";
import { outcomeSchema } from "../../engine/task";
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
import { isActive, stepsOf } from "../../platform/rules";
import { idsFor, isSealed, isSealedSql, listMembers, withheldFrom } from "../../release";
import { SEALED_UPLOADS_A_DAY } from "../../release/rules";
import { findVerification, findVersion } from "../../reproduce";
import { isShownTo, visibilityOf } from "../entries/entry";
import type { PredictionView, ResultView, SubmissionView, TrajectoryView } from "../views/grading";

/** A run's reason names tests, and quotes what the patch printed. Without a run, the words are Bugsmith's own. */
function withoutReason(result: ResultView): ResultView {
  const hasRun = outcomeSchema.exclude(["no_patch"]).safeParse(result.state).success;
  return hasRun ? { ...result, reason: "Sealed: only the outcome is shown." } : result;
}

function withholdResults(context: Context, results: readonly ResultView[]): ResultView[] {
  const withheld = withheldFrom(context);
  const { on } = idsFor(context);
  return results.map((result) => (withheld.has(result.instance_id) ? on(withoutReason(result)) : result));
}

/** Every field is named, so a new one has to be decided on before this compiles. */
function withholdPrediction(context: Context, view: Omit<PredictionView, "withheld">, isOwn: boolean): PredictionView {
  if (isCurator(context) || !isSealed(context, view.instance_id)) return { ...view, withheld: false };
  return {
    instance_id: idsFor(context).publicOf(view.instance_id),
    ...pick(view, "prediction_id", "state", "cause", "title", "version", "verification_id", "submission", "created_at"),
    withheld: true,
    reason: withoutReason(view).reason,
    patch_blob: isOwn ? view.patch_blob : null,
    repairs: isOwn ? view.repairs : [],
    set_aside: [],
    tests: [],
    build: null,
    run: null,
    job: null,
  };
}

/** A try is private and unlimited, so its outcomes could be used to read the tests a few bits at a time. */
export function refuseSealedTry(context: Context, id: string): void {
  if (isCurator(context) || !isSealed(context, idsFor(context).meant(id))) return;
  throw new Refusal(
    "forbidden",
    `${id} is sealed, so it takes no single tries. Try an instance of the train split, or upload predictions.`,
  );
}

/** Call it in the transaction that stores the upload. */
export function limitSealedUploads(context: Context, instanceIds: readonly string[]): void {
  const withheld = withheldFrom(context);
  if (!instanceIds.some((id) => withheld.has(id))) return;
  const recent = context.db
    .select({ uploads: countDistinct(submissions.id), first: sql<string>`min(${submissions.created_at})` })
    .from(submissions)
    .innerJoin(predictions, eq(predictions.submission_id, submissions.id))
    .where(
      and(
        eq(submissions.account_id, context.caller.account_id ?? ""),
        isNull(submissions.carried_from),
        gt(submissions.created_at, new Date(Date.now() - DAY_MS).toISOString()),
        isSealedSql(sql`${predictions.instance_id}`),
      ),
    )
    .get();
  if (!recent || recent.uploads < SEALED_UPLOADS_A_DAY) return;
  const next = new Date(Date.parse(recent.first) + DAY_MS + 60_000).toISOString().slice(0, 16).replace("T", " ");
  throw new Refusal(
    "too_many",
    `Sealed instances take ${SEALED_UPLOADS_A_DAY} uploads from one account in 24 hours. Upload again after ${next} UTC, ` +
      "or to the train split now. Nothing was stored.",
  );
}

export type Submission = typeof submissions.$inferSelect;

export const findPrediction = finderOf(predictions, "prediction");

export function newestEvaluation({ db }: Context, predictionId: number): typeof evaluations.$inferSelect | undefined {
  return newestRow(db, evaluations, eq(evaluations.prediction_id, predictionId));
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

const PAGE = 100;
const LONGEST_STEP = 20_000;

/** It is as public as its prediction, unless the instance is sealed. */
function trajectoryBlob(context: Context, predictionId: number): string {
  authorise(context, "public");
  const { trajectory_blob, instance_id, submission_id } = findPrediction(context, predictionId);
  if (submission_id !== null || trajectory_blob) getPrediction(context, predictionId);
  if (submission_id !== null && isSealed(context, instance_id)) authorise(context, "curator");
  if (!trajectory_blob) throw new Refusal("not_found", `Prediction ${predictionId} came with no trajectory.`);
  return trajectory_blob;
}

export function openTrajectory(context: Context, predictionId: number): Promise<Blob> {
  const blob = trajectoryBlob(context, predictionId);
  return context.blobs.open(blob);
}

export function getTrajectory(context: Context, predictionId: number, offset = 0): TrajectoryView {
  const blob = trajectoryBlob(context, predictionId);
  const steps = stepsOf(JSON.parse(context.blobs.readText(blob)));
  return {
    total: steps.length,
    next_offset: offset + PAGE < steps.length ? offset + PAGE : null,
    steps: steps.slice(offset, offset + PAGE).map(({ role, text }, index) => ({
      number: offset + index + 1,
      role: clip(role, 40),
      text: clip(text, LONGEST_STEP),
      clipped: text.length > LONGEST_STEP,
    })),
  };
}
