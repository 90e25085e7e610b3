import { memoised, percent } from "../../../engine/base";
import { sum } from "../../../platform/rules";
import type { SheetRow } from "../../../review/rules";
import { countResolved, type OpenRun, resultsOf } from "./runs";

/** A cell's number, and half a unit of its last digit. */
function statedIn(cell: string): { value: number; slack: number } | null {
  const [, digits = "", decimals = "", sign] = /^\$?(\d+)(?:[.,](\d+))?\s*(%)?$/.exec(cell) ?? [];
  if (digits === "") return null;
  const unit = sign ? 0.01 : 1;
  return { value: Number(`${digits}.${decimals}0`) * unit, slack: 0.5001 * 10 ** -decimals.length * unit };
}

const agrees = (stated: { value: number; slack: number }, ...readings: number[]): boolean =>
  readings.some((reading) => Math.abs(stated.value - reading) <= stated.slack);

type Sums = Record<"results" | "resolved" | "costs" | "spent", number>;

/** A table may have many totals of one run. */
const sumsOf = memoised((run: OpenRun): Sums => {
  const costs = resultsOf(run).flatMap(({ cost_usd }) => cost_usd ?? []);
  return { results: run.found.size, resolved: countResolved(run), costs: costs.length, spent: sum(costs) };
}, new WeakMap());

/** Calls out a row of sums that disagrees with the rows of these runs. A cell may hold a count or a rate. */
export function checkTotals(runs: readonly OpenRun[], { cells }: SheetRow, resolvedAt: number, costAt?: number): void {
  const label = cells.find((cell) => /^(average|mean|count)/i.test(cell))?.toLowerCase() ?? "";
  const all = (part: keyof Sums): number => runs.reduce((sum, run) => sum + sumsOf(run)[part], 0);
  const results = all("results");
  const resolved = all("resolved");
  const costs = all("costs");
  const spent = all("spent");
  const rate = resolved / results;
  const scope = runs.length > 1 ? "the file's rows" : "its rows";
  const callOut = (text: string): void => {
    for (const run of runs) run.discrepancies.push(text);
  };

  const cell = cells[resolvedAt] ?? "";
  const count = statedIn(cell.replace(/(\/|of)\s*\d+$/, "").trimEnd());
  const isRate = /%|^0[.,]/.test(cell) || /^(average|mean)/.test(label);
  if (count && !agrees(count, isRate ? rate : resolved, ...(label.startsWith("count") ? [results] : []))) {
    callOut(`A total states ${cell} resolved, but ${scope} have ${resolved} of ${results} (${percent(rate)}).`);
  }

  const cost = statedIn(cells[costAt ?? -1] ?? "");
  if (cost && !agrees({ ...cost, slack: Math.max(cost.slack, 0.005) }, spent, spent / costs, costs)) {
    callOut(`A total states a cost of ${cells[costAt ?? -1]}, but ${scope} add up to ${spent.toFixed(2)}.`);
  }
}
