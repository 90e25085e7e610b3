import { and, eq, sql } from "drizzle-orm";
import { IS_NEWEST_EVALUATION } from "../../../db/rows";
import {
  agentAttempts,
  agentRuns,
  evaluations,
  predictions,
  repeatRuns,
  submissions,
  trials,
} from "../../../db/schema";
import { pick } from "../../engine/base";
import { type GradeState, gradeStateSchema } from "../../engine/task";
import { authorise, type Context, isCurator } from "../../platform";
import { byUsageField, isActive, mergeUsage } from "../../platform/rules";
import { idsFor, withheldFrom } from "../../release";
import { located } from "../boards/score-sheets";
import { correctnessOf } from "../confirm/pairs";
import { isShownTo } from "../entries/entry";
import type {
  LocalisationRate,
  PredictionDetail,
  PredictionView,
  ResultView,
  RunReportView,
  SubmissionDetail,
} from "../views/grading";
import { findFlag } from "./flags";
import { findPrediction, getPrediction, getSubmission, newestEvaluation } from "./read";

/** How the attempt behind a prediction ended, if its agent was run here. The agent's last words are for curators. */
function attemptBehind(
  context: Context,
  { submission, instance_id, prediction_id }: PredictionView,
): PredictionDetail["attempt"] {
  const { ending, detail, experiment_id } = trials;
  const isTrial = eq(trials.prediction_id, prediction_id);
  const trial = context.db.select({ ending, detail, experiment_id }).from(trials).where(isTrial).get();
  if (trial) return { ...trial, run_id: null };
  const attempt = context.db
    .select({ ending: agentAttempts.ending, detail: agentAttempts.detail, run_id: agentAttempts.run_id })
    .from(submissions)
    .innerJoin(agentRuns, sql`${agentRuns.submission_id} = coalesce(${submissions.carried_from}, ${submissions.id})`)
    .innerJoin(agentAttempts, eq(agentAttempts.run_id, agentRuns.id))
    .where(and(eq(submissions.id, submission?.id ?? 0), eq(agentAttempts.instance_id, instance_id)))
    .get();
  if (!attempt) return null;
  return isCurator(context) ? attempt : { ending: attempt.ending, detail: null, run_id: null };
}

function rateOf(results: readonly (boolean | null)[]): LocalisationRate {
  const total = results.filter((result) => result !== null).length;
  const hits = results.filter(Boolean).length;
  return { located: hits, total, rate: total > 0 ? hits / total : null, unmeasured: results.length - total };
}

/** A submission with what a list of many leaves out: its system, what it spent, and where its patches went. */
export function getSubmissionDetail(context: Context, id: number): SubmissionDetail {
  const view = getSubmission(context, id);
  const { db, blobs } = context;
  const row = db.select().from(submissions).where(eq(submissions.id, id)).get();
  const rows = db
    .select({
      instance_id: predictions.instance_id,
      usage: byUsageField((field) => predictions[field]),
      reused_from: evaluations.reused_from,
      file: located("file"),
      function: located("function"),
    })
    .from(predictions)
    .leftJoin(evaluations, IS_NEWEST_EVALUATION)
    .where(eq(predictions.submission_id, id))
    .all();
  const { shown } = idsFor(context);
  const byInstance = new Map(rows.map((each) => [shown(each.instance_id), each]));
  const withheld = new Set([...withheldFrom(context)].map(shown));

  const results = view.results.map((result) => {
    const own = byInstance.get(result.instance_id);
    const at = (level: "file" | "function"): boolean | null => {
      // Whether a known patch found the gold patch's place would tell where that is.
      if (withheld.has(result.instance_id)) return null;
      if (result.state === "no_patch") return false;
      return typeof own?.[level] === "number" ? own[level] === 1 : null;
    };
    return {
      ...result,
      reused: Boolean(own?.reused_from) && !withheld.has(result.instance_id),
      usage: mergeUsage(own?.usage ?? undefined),
      located: { file: at("file"), function: at("function") },
    };
  });
  return {
    ...view,
    results,
    configuration: row?.configuration_blob ? blobs.readText(row.configuration_blob) : null,
    stated_cost_usd: row?.stated_cost_usd ?? null,
    usage: byUsageField((field) => {
      const known = results.flatMap(({ usage }) => usage[field] ?? []);
      return known.length > 0 ? { total: known.reduce((sum, each) => sum + each), predictions: known.length } : null;
    }),
    localisation: {
      file: rateOf(results.map((result) => result.located.file)),
      function: rateOf(results.map((result) => result.located.function)),
    },
  };
}

/** A prediction with the run that it reused, its localisation, what it cost, and any flag on it. */
export function getPredictionDetail(context: Context, id: number): PredictionDetail {
  const view = getPrediction(context, id);
  const { db } = context;
  const prediction = findPrediction(context, id);
  const isWithheld = view.withheld;
  const evaluation = newestEvaluation(context, id);
  const source = db
    .select({
      prediction_id: predictions.id,
      submission: { id: submissions.id, name: submissions.name, release: submissions.release },
      ran_at: evaluations.created_at,
    })
    .from(evaluations)
    .innerJoin(predictions, eq(predictions.id, evaluations.prediction_id))
    .leftJoin(submissions, eq(submissions.id, predictions.submission_id))
    .where(and(eq(evaluations.id, evaluation?.reused_from ?? 0), isShownTo(context)))
    .get();
  const repeats = db
    .select()
    .from(repeatRuns)
    .where(eq(repeatRuns.evaluation_id, evaluation?.reused_from ?? evaluation?.id ?? 0))
    .orderBy(repeatRuns.id)
    .all();
  return {
    ...view,
    repeats: isWithheld ? [] : repeats.map(({ id: _id, evaluation_id: _evaluation, ...repeat }) => repeat),
    reused: Boolean(evaluation?.reused_from) && !isWithheld,
    // That two patches are the same tells whoever knows one of them the other.
    reused_from: isWithheld ? null : (source ?? null),
    localisation: isWithheld ? null : (evaluation?.localisation ?? null),
    usage: mergeUsage(prediction),
    has_trajectory: !isWithheld && prediction.trajectory_blob !== null,
    attempt: attemptBehind(context, { ...view, instance_id: prediction.instance_id }),
    correctness: correctnessOf(context, view, prediction.patch_blob, evaluation?.gold_overlap ?? null),
    looks: (isCurator(context) && findFlag(context, id)?.looks) || null,
  };
}

const WITHOUT_A_RUN: readonly GradeState[] = ["no_patch", "could_not_run", "queued", "running"];

/** Unlike in SWE-bench, a patch that hangs or doesn't apply is unresolved. An error is only what could not run. */
export function getRunReport(context: Context, submissionId: number): RunReportView {
  authorise(context, "public");
  const submission = getSubmissionDetail(context, submissionId);
  const { results, ignored_ids } = submission;
  const idsOf = (matches: (result: ResultView) => boolean): string[] =>
    results.filter(matches).map((each) => each.instance_id);
  const submitted = idsOf(({ prediction_id }) => prediction_id !== null);
  const completed = idsOf(({ state }) => !WITHOUT_A_RUN.includes(state));
  const resolved = idsOf(({ state }) => state === "resolved");
  const unresolved = idsOf(({ state }) => state !== "resolved" && !WITHOUT_A_RUN.includes(state));
  const empty = idsOf(({ state, prediction_id }) => state === "no_patch" && prediction_id !== null);
  const errors = idsOf(({ state }) => state === "could_not_run");
  return {
    total_instances: results.length,
    submitted_instances: submitted.length,
    completed_instances: completed.length,
    resolved_instances: resolved.length,
    unresolved_instances: unresolved.length,
    empty_patch_instances: empty.length,
    error_instances: errors.length,
    completed_ids: completed,
    incomplete_ids: idsOf(({ state, prediction_id }) => prediction_id === null || isActive(state)),
    empty_patch_ids: empty,
    submitted_ids: submitted,
    resolved_ids: resolved,
    unresolved_ids: unresolved,
    error_ids: errors,
    schema_version: 2,
    submission_id: submissionId,
    ignored_ids,
    outcome_ids: Object.fromEntries(
      gradeStateSchema.options.map((outcome) => [
        outcome,
        idsOf(({ state, prediction_id }) => state === outcome && prediction_id !== null),
      ]),
    ) as Record<GradeState, string[]>,
    missing_ids: idsOf(({ prediction_id }) => prediction_id === null),
    reused_ids: results.filter(({ reused }) => reused).map(({ instance_id }) => instance_id),
    ...pick(submission, "agent", "model", "carried_from", "usage", "stated_cost_usd", "localisation", "results"),
  };
}
