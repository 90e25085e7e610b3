import { pick } from "../../engine/base";
import { type GradeState, gradeStateSchema } from "../../engine/task";
import { authorise, type Context } from "../../platform";
import { isActive } from "../../platform/rules";
import type { ResultView, RunReportView } from "../views/grading";
import { getSubmissionDetail } from "./detail";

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
