import { and, eq } from "drizzle-orm";
import { IS_NEWEST_EVALUATION } from "../../../db/rows";
import { evaluations, predictions, repeatRuns, submissions } from "../../../db/schema";
import { type Context, isCurator } from "../../platform";
import { byUsageField, mergeUsage } from "../../platform/rules";
import { idsFor, withheldFrom } from "../../release";
import { located } from "../boards/score-sheets";
import { correctnessOf } from "../confirm/votes";
import { isShownTo } from "../entries/visibility";
import type { PredictionDetail, SubmissionDetail } from "../views/grading";
import type { LocalisationRate } from "../views/submitting";
import { attemptBehind } from "./attempt-behind";
import { findFlag } from "./flags";
import { findPrediction, getPrediction, getSubmission, newestEvaluation } from "./read";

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
