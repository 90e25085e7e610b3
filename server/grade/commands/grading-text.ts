import { clip, listSome, percent, plural } from "../../engine/base";
import { table } from "../../platform";
import { countOutcomes, shownState, stateInWords } from "../rules";
import type { LocalisationRate, PreviewView, RunReportView, SubmissionDetail } from "../views/grading";

const rateOf = ({ located, total, rate }: LocalisationRate): string =>
  rate === null ? "not measured" : `${located} of ${total} (${percent(rate)})`;

export function describeReport(report: RunReportView): string {
  const rows = report.results.map((result) => [
    result.instance_id,
    stateInWords(shownState(result)) + (result.reused ? " (reused)" : ""),
    clip(result.reason, 100),
  ]);
  const { error_instances, resolved_instances, total_instances, localisation, outcome_ids } = report;
  const counts = countOutcomes(report.results).map(([state, count]) => `${count} ${stateInWords(state)}`);
  const cost = report.stated_cost_usd ?? report.usage.cost_usd?.total;
  const lines = [
    error_instances > 0
      ? "No score until everything has run."
      : `Resolved ${resolved_instances} of ${total_instances}.`,
    `Outcomes: ${counts.join(", ")}.`,
    error_instances === 0 &&
      `Localised: files ${rateOf(localisation.file)}, functions ${rateOf(localisation.function)}.`,
    cost !== undefined && `Cost, as reported: $${cost.toFixed(2)}.`,
    outcome_ids.tampered.length > 0 && "What was tampered with is unresolved, and flagged for a curator.",
  ];
  return `${table(["INSTANCE", "OUTCOME", "WHY"], rows)}\n\n${lines.filter(Boolean).join("\n")}`;
}

export function summarisePreview(preview: PreviewView): string {
  const { matched, total, usable, empty, unusable, system } = preview;
  const list = (what: string, items: readonly string[]): string | false =>
    items.length > 0 && `${what}: ${listSome(items)}.`;
  const idsWith = (has: (each: (typeof matched)[number]) => unknown): string[] =>
    matched.filter(has).map(({ instance_id }) => instance_id);
  const trajectories = idsWith(({ has_trajectory }) => has_trajectory).length;
  return [
    `Matched ${matched.length} of ${plural(total, "instance")}: ${usable} usable, ${empty} empty, ${unusable} unusable.`,
    list("Missing, and so unresolved", preview.missing_ids),
    list("Not in this release or split, and so ignored", preview.unknown_ids),
    list(
      "Repeated",
      preview.repeated.map(
        ({ instance_id, differ }) => `${instance_id} (${differ ? "different patches" : "the same patch"})`,
      ),
    ),
    list(
      "Repaired",
      idsWith(({ repairs }) => repairs.length),
    ),
    list(
      "Notes",
      matched.flatMap(({ instance_id, notes }) => notes.map((note) => `${instance_id}: ${note.slice(0, -1)}`)),
    ),
    list("The files name", [system.agent ?? [], system.model ?? []].flat()),
    trajectories > 0 && `With ${plural(trajectories, "trajectory", "trajectories")}.`,
    list("Trajectories of no matched prediction", preview.unmatched_trajectories),
    list("Passed over", preview.passed_over),
  ]
    .filter(Boolean)
    .join("\n");
}

export function describePreview(preview: PreviewView): string {
  const rows = preview.matched.map(({ instance_id, patch, fault, repairs }) => [
    instance_id,
    patch,
    [fault ?? [], repairs].flat().join(" "),
  ]);
  return (
    (rows.length > 0 ? `${table(["INSTANCE", "PATCH", "FAULT AND REPAIRS"], rows)}\n\n` : "") +
    summarisePreview(preview)
  );
}

export function describeCarried(submission: SubmissionDetail): string {
  const { name, carried_from, state, resolved, total, missing, results } = submission;
  const reused = results.filter((result) => result.reused).length;
  const score = state === "graded" ? `resolved ${resolved} of ${total}` : "some patches could not run";
  return `Carried ${name} over from ${carried_from?.release}: ${score}, with ${reused} reused and ${missing} missing.`;
}
