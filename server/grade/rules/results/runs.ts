import { clip, groupBy, LIMITS, memoised, percent, Refusal, squeezeSpaces, visible } from "../../../engine/base";
import { sum } from "../../../platform/rules";
import type { SheetRow } from "../../../review/rules";
import { byText, type ReportedResult, type ReportedRun } from "../board/reported";

const LONGEST_NAME = 200;

/** Spelled out once, so that no page, terminal or file has to. */
export function readName(text: string, what: string): string {
  if (text.length > LONGEST_NAME) {
    throw new Refusal("bad_input", `The ${what} "${clip(text, 40)}" is over ${LONGEST_NAME} characters.`);
  }
  const name = visible(squeezeSpaces(text.normalize())).toWellFormed();
  if (name === "") throw new Refusal("bad_input", `The ${what} is empty. If cells are merged, write it in every row.`);
  return name;
}

export type OpenRun = Omit<ReportedRun, "results"> & { found: Map<string, { result: ReportedResult; where: string }> };

/** Gathers results into runs, whatever their order and letter case. */
export class RunCollector {
  private readonly runs = new Map<string, OpenRun>();

  runOf(system: string, run = ""): OpenRun {
    const key = `${system}\n${run}`.toLowerCase();
    const open = this.runs.get(key) ?? { system, run, discrepancies: [], found: new Map() };
    // Of two spellings, the same one whichever comes first.
    if (system < open.system) open.system = system;
    this.runs.set(key, open);
    if (this.runs.size > LIMITS.boardSystems * LIMITS.entryRuns)
      throw new Refusal("bad_input", "It has too many runs.");
    return open;
  }

  add(run: OpenRun, result: ReportedResult, where: string): void {
    const key = result.instance_id.toLowerCase();
    const earlier = run.found.get(key);
    if (!earlier) return void run.found.set(key, { result, where });
    const saying = (each: ReportedResult): string => JSON.stringify({ ...each, instance_id: key });
    if (saying(earlier.result) === saying(result)) return;
    throw new Refusal(
      "bad_input",
      `"${run.system}" has another result for ${result.instance_id} in ${earlier.where}. ` +
        "Remove one, or tell them apart in a column titled system or, if they are repeated runs, run.",
    );
  }

  all(): OpenRun[] {
    return [...this.runs.values()].filter(({ found }) => found.size > 0);
  }

  finish(): ReportedRun[] {
    return this.all()
      .map(({ found, system, run, agent, model, training_cutoff, stated_instances, discrepancies }) => ({
        system,
        run,
        agent,
        model,
        training_cutoff,
        stated_instances,
        discrepancies,
        results: [...found].sort(([a], [b]) => byText(a, b)).map(([, { result }]) => result),
      }))
      .sort((a, b) => byText(a.system, b.system) || byText(a.run, b.run));
  }
}

export const resultsOf = ({ found }: OpenRun): ReportedResult[] => [...found.values()].map(({ result }) => result);

export const countResolved = (run: OpenRun): number =>
  resultsOf(run).filter(({ state }) => state === "resolved").length;

function shareNoInstance(runs: readonly OpenRun[]): boolean {
  const ids = runs.flatMap(({ found }) => [...found.keys()]);
  return new Set(ids).size === ids.length;
}

/** The letters and digits of a name. */
const skeletonOf = ({ system }: OpenRun): string =>
  system
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** Refuses what may be one run in pieces. Each piece would count the others' instances as unresolved. */
export function refuseSplitRuns(runs: readonly OpenRun[]): void {
  for (const alike of groupBy(runs, skeletonOf).values()) {
    const systems = [...groupBy(alike, ({ system }) => system.toLowerCase()).values()];
    for (const own of systems.filter((each) => each.length > 1)) {
      const name = own[0]?.system;
      if (own.some(({ run }) => run === "")) {
        const advice = "If cells are merged, write it in every row.";
        throw new Refusal("bad_input", `"${name}" has a run in some rows, and none in others. ${advice}`);
      }
      if (shareNoInstance(own)) {
        const advice = "If the column of runs doesn't number repeats, rename or remove it.";
        throw new Refusal("bad_input", `"${name}" would have ${own.length} runs that share no instance. ${advice}`);
      }
    }
    const [one, other] = systems;
    const isIn = (some: readonly OpenRun[], id: string): boolean => some.some(({ found }) => found.has(id));
    if (one && other && !one.some(({ found }) => [...found.keys()].some((id) => isIn(other, id)))) {
      const names = `"${one[0]?.system}" and "${other[0]?.system}"`;
      throw new Refusal("bad_input", `${names} share no instance, and may be one system. Spell it one way.`);
    }
  }
}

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
