import { clip, isObject, listSome, membersOf, Refusal } from "../../../engine/base";
import type { CellState } from "../board/board";
import type { ReportedRun } from "../board/reported";
import { countResolved, type OpenRun, RunCollector, readName } from "./runs";

type Report = Record<string, unknown>;
type Add = (id: string, state: CellState, where: string, cost_usd?: number) => void;

/** The lists of a run report. An id gets the state of the first that has it. */
const LISTS: readonly (readonly [names: string[], total: string | null, state: CellState])[] = [
  [["resolved_ids", "resolved"], "resolved_instances", "resolved"],
  [["empty_patch_ids", "no_generation"], "empty_patch_instances", "no_patch"],
  [["error_ids"], "error_instances", "reported_error"],
  [["unresolved_ids", "unresolved"], "unresolved_instances", "unresolved"],
  [["completed_ids", "applied"], "completed_instances", "unresolved"],
  [["submitted_ids", "generated", "no_logs"], "submitted_instances", "unresolved"],
  [["incomplete_ids"], null, "no_prediction"],
];

const VERDICTS = new Map<unknown, CellState>([
  ["F2P_SUCCESS", "resolved"],
  ["PASS_VERIFICATION_FAILED", "tests_failed"],
  ["FAIL_VERIFICATION_FAILED", "reported_error"],
  ["PATCH_APPLY_FAILED", "did_not_apply"],
  ["ERROR", "reported_error"],
]);

function idsIn(report: Report, names: readonly string[]): string[] | null {
  const lists = names.filter((name) => Array.isArray(report[name]));
  const ids = lists.flatMap((name) => report[name]);
  if (ids.some((id) => typeof id !== "string")) throw new Refusal("bad_input", `${lists[0]} must be a list of ids.`);
  return lists.length > 0 ? [...new Set(ids as string[])] : null;
}

function check(run: OpenRun, report: Report, field: string, found: number, what: string): void {
  const stated = report[field];
  if (typeof stated !== "number" || stated === found) return;
  run.discrepancies.push(`It states ${field} as ${stated}, but ${what} ${found}.`);
}

/** A report with none of these names only some of its instances. */
const WHOLE_LISTS = ["unresolved_ids", "unresolved", "completed_ids", "submitted_ids", "generated", "incomplete_ids"];

const NO_TOTAL = "It states no total and doesn't name what it left unresolved, so its rate may be too high.";

export const lacksTotal = ({ discrepancies }: ReportedRun): boolean => discrepancies.includes(NO_TOTAL);

/** A run with no total may take that of a board's other runs, if they state one or have all its instances. */
export function totalKnownFrom(runs: readonly ReportedRun[]): (run: ReportedRun) => boolean {
  const whole = runs.filter((run) => !lacksTotal(run));
  const isStated = whole.some((run) => run.stated_instances !== undefined);
  const named = new Set(whole.flatMap(({ results }) => results.map(({ instance_id }) => instance_id)));
  return ({ results }) => isStated || (named.size > 0 && results.every(({ instance_id }) => named.has(instance_id)));
}

function readRunReport(report: Report, run: OpenRun, add: Add, total?: number): void {
  const seen = new Set<string>();
  for (const [names, count, state] of LISTS) {
    const ids = idsIn(report, names);
    if (ids && count) check(run, report, count, ids.length, "lists");
    const resolved = new Set(names[0] === "unresolved_ids" ? idsIn(report, ["resolved_ids", "resolved"]) : []);
    const torn = ids?.filter((id) => resolved.has(id)) ?? [];
    if (torn.length > 0) throw new Refusal("bad_input", `It lists ${listSome(torn)} as both resolved and unresolved.`);
    for (const id of ids ?? []) if (!seen.has(id)) add(id, state, names[0] ?? "");
    for (const id of ids ?? []) seen.add(id);
  }
  check(run, report, "total_instances", seen.size, "names");
  const { total_instances = total } = report;
  if (typeof total_instances === "number" && Number.isInteger(total_instances)) run.stated_instances = total_instances;
  else if (!idsIn(report, WHOLE_LISTS)) run.discrepancies.push(NO_TOTAL);
}

/** Live-Harness-Bench's f2p_eval_summary.json. */
function readSummary(report: Report, results: readonly unknown[], run: OpenRun, add: Add): void {
  for (const [index, item] of results.entries()) {
    const { issue, verdict } = isObject(item) ? item : ({} as Report);
    const state = VERDICTS.get(verdict);
    if (typeof issue !== "string" || !state) {
      const verdicts = [...VERDICTS.keys()].join(", ");
      throw new Refusal("bad_input", `Result ${index + 1} needs an issue, and a verdict that is one of ${verdicts}.`);
    }
    add(issue, state, `result ${index + 1}`);
  }
  for (const field of Object.keys(report)) {
    if (/^total(_(issues|instances|evaluated))?$/i.test(field)) check(run, report, field, run.found.size, "names");
    if (/^(f2p_)?(success(es)?|resolved)(_count)?$/i.test(field))
      check(run, report, field, countResolved(run), "lists");
  }
}

/** Read from the text, so that an id which comes twice is not lost. */
function readBooleans(text: string, add: Add): void {
  for (const { key = "", value, line } of membersOf(text)) {
    const resolved = isObject(value) ? value.resolved : value;
    if (typeof resolved !== "boolean" && resolved !== null) {
      throw new Refusal(
        "bad_input",
        `"${clip(key, 60)}" on line ${line} is not true or false. The file must be a run report with resolved_ids, ` +
          "ids with true or false, or a table.",
      );
    }
    const cost = isObject(value) && typeof value.cost === "number" && value.cost >= 0 ? value.cost : undefined;
    add(key, resolved === null ? "reported_error" : resolved ? "resolved" : "unresolved", `line ${line}`, cost);
  }
}

export function runsInReport(report: Report, text: string, system: string, total?: number): ReportedRun[] {
  const collector = new RunCollector();
  const run = collector.runOf(readName(system, "system's name"));
  const add: Add = (id, state, where, cost_usd) =>
    collector.add(run, { instance_id: readName(id, "id"), state, cost_usd }, where);
  if (idsIn(report, ["resolved_ids", "resolved"])) readRunReport(report, run, add, total);
  else if (Array.isArray(report.results)) readSummary(report, report.results, run, add);
  else readBooleans(text, add);
  run.stated_instances ??= total;
  return collector.finish();
}
