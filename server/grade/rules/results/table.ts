import { clip, groupBy, LIMITS, listSome, memoised, Refusal, visible } from "../../../engine/base";
import { dateReader, isBlank, isSummary, type Sheet, type SheetRow, unreadable } from "../../../review/rules";
import { cutoffSchema, MEASURES } from "../board/board";
import type { InstanceLabel, ReportedResult, ReportedRun } from "../board/reported";
import { amountReader, type Columns, columnsOf, type Field, isKnownTitle, RESULTS_TABLE, readState } from "./columns";
import { checkTotals, type OpenRun, RunCollector, readName, refuseSplitRuns } from "./runs";

/** A sum, a mean and a count for each system. */
const MOST_SUMMARIES = 3 * LIMITS.boardSystems;

/** Such as "Total" or "Total solved". */
const isSums = (label: string): boolean => isSummary(label) || /^totals? (re)?(solved|passed|fixed):?$/i.test(label);

function eachRow({ header, rows }: Sheet, read: (row: SheetRow) => void): void {
  for (const row of rows) {
    try {
      if (row.cells.slice(header.length).some(Boolean)) {
        const advice = "A name or an amount that holds the separator needs quotation marks.";
        throw new Refusal("bad_input", `It has more cells than the header. ${advice}`);
      }
      read(row);
    } catch (error) {
      throw error instanceof Refusal ? new Refusal("bad_input", `Row ${row.row}: ${error.message}`) : error;
    }
  }
}

/** Each distinct cell is read once, as a large table repeats a few of them. */
function fieldReaders({ rows }: Sheet, columns: Columns) {
  const column = (field: Field): string[] =>
    columns[field] === undefined ? [] : [...new Set(rows.map(({ cells }) => cells[columns[field] as number] ?? ""))];
  const optional = <Value>(field: Field, read: (cell: string) => Value): ((row: SheetRow) => Value | undefined) => {
    const at = columns[field];
    const readOnce = memoised((cell: string) => (isBlank(cell) ? undefined : read(cell)));
    return at === undefined ? () => undefined : ({ cells }) => readOnce(cells[at] ?? "");
  };
  const named = (field: Field) => optional(field, (cell) => readName(cell, field));
  // A comma parts the values of a slice.
  const word = (field: Field) => optional(field, (cell) => readName(cell, field).toLowerCase().replaceAll(",", ";"));
  const dayIn = (field: Field): ((cell: string) => string) => {
    const read = dateReader(column(field));
    return (cell) => read(cell).slice(0, 10);
  };
  const cutoffDay = dayIn("training_cutoff");
  const amounts = MEASURES.map(
    (field) => [field, optional(field, amountReader(column(field), field === "tokens"))] as const,
  );
  const labels = { component: word("component"), language: word("language"), repo: named("repo") };
  const fixedOn = optional("fixed_on", dayIn("fixed_on"));
  const readId = memoised((cell: string) => readName(cell, "instance's id"));
  return {
    run: named("run"),
    agent: named("agent"),
    model: named("model"),
    cutoff: optional("training_cutoff", (cell) => cutoffSchema.safeParse(cell).data ?? cutoffDay(cell)),
    amounts: (row: SheetRow) => Object.fromEntries(amounts.map(([field, read]) => [field, read(row)])),
    instance: (row: SheetRow): Pick<ReportedResult, "instance_id" | InstanceLabel> => ({
      instance_id: readId(row.cells[columns.instance as number] ?? ""),
      component: labels.component(row),
      language: labels.language(row),
      repo: labels.repo(row),
      fixed_on: fixedOn(row),
    }),
  };
}

/** A row for each result. */
function readLong(table: Sheet, columns: Columns, fallback: string, collector: RunCollector): void {
  const read = fieldReaders(table, columns);
  const state = memoised(readState);
  const name = memoised((cell: string) => readName(cell, "system's name"));
  const naming = (["agent", "model"] as const)
    .map((field) => ({ field, at: columns[field] ?? -1 }))
    .filter(({ at }) => table.rows.some(({ cells }) => cells[at]));
  const systemOf = (row: SheetRow): string => {
    if (columns.system !== undefined) return name(row.cells[columns.system] ?? "");
    const gap = naming.find(({ at }) => !row.cells[at]);
    if (gap) {
      const advice = 'If cells are merged, write it in every row. If there is none, write "none".';
      throw new Refusal("bad_input", `The ${gap.field} is empty. ${advice}`);
    }
    const isNamed = columns.agent !== undefined || columns.model !== undefined;
    return name(isNamed ? [read.agent(row), read.model(row)].filter(Boolean).join(" + ") : fallback);
  };
  const resolvedAt = columns.resolved as number;

  eachRow(table, (row) => {
    const run = collector.runOf(systemOf(row), read.run(row));
    const about = { agent: read.agent(row), model: read.model(row), training_cutoff: read.cutoff(row) };
    for (const [part, value] of Object.entries(about) as [keyof typeof about, string | undefined][]) {
      run[part] ??= value;
      if (value && value.toLowerCase() !== run[part]?.toLowerCase()) {
        throw new Refusal("bad_input", `"${run.system}" has "${run[part]}" as its ${part} in another row.`);
      }
    }
    const result = { ...read.instance(row), state: state(row.cells[resolvedAt] ?? ""), ...read.amounts(row) };
    collector.add(run, result, `row ${row.row}`);
  });

  const labelOf = ({ cells }: SheetRow): string => cells.find(Boolean)?.toLowerCase() ?? "";
  const byLabel = groupBy(table.summaries, labelOf);
  for (const summary of table.summaries) {
    const named = new Set(summary.cells.map((cell) => cell.toLowerCase().replace(/ totals?$/, "")));
    const own = collector.all().filter((run) => named.has(run.system.toLowerCase()));
    // A subtotal that names no system could be of any rows.
    const isSubtotal = labelOf(summary).startsWith("sub") || byLabel.get(labelOf(summary))?.length !== 1;
    if (own.length === 0 && isSubtotal) continue;
    checkTotals(own.length > 0 ? own : collector.all(), summary, resolvedAt, columns.cost_usd);
  }
}

/** A row for each instance, and a column for each system. An empty cell is a missing prediction. */
function readWide(table: Sheet, columns: Columns, collector: RunCollector): void {
  const read = fieldReaders(table, columns);
  const systems = table.header.flatMap((title, at): { run: OpenRun; at: number }[] =>
    title === "" || isKnownTitle(title) || isSums(title) || !table.rows.some(({ cells }) => cells[at])
      ? []
      : [{ run: collector.runOf(readName(title, "system's name")), at }],
  );
  if (systems.length === 0 || (columns.system ?? columns.agent ?? columns.model) !== undefined) {
    throw new Refusal("bad_input", "It has no column titled resolved.");
  }
  if (systems.length * table.rows.length > LIMITS.boardCells) {
    throw new Refusal("bad_input", `It is over the limit of ${LIMITS.boardCells.toLocaleString("en")} results.`);
  }
  const state = memoised((cell: string) => (isBlank(cell) ? "no_prediction" : readState(cell)));
  eachRow(table, (row) => {
    const instance = read.instance(row);
    if (instance.instance_id.includes(" ") && !systems.some(({ at }) => row.cells[at])) {
      const advice = "Remove the row or, if it is an instance, write false in it.";
      throw new Refusal("bad_input", `"${clip(instance.instance_id, 60)}" has no result, and may be a note. ${advice}`);
    }
    for (const { run, at } of systems) {
      const cell = row.cells[at] ?? "";
      try {
        state(cell);
      } catch {
        const why = `With no column titled resolved, "${clip(run.system, 60)}" is read as a system`;
        throw unreadable(cell, `true or false. ${why}`);
      }
      collector.add(run, { ...instance, state: state(cell) }, `row ${row.row}`);
    }
  });
  for (const summary of table.summaries) for (const { run, at } of systems) checkTotals([run], summary, at);
}

/** `system` is for a table that names none. `warn` hears of the columns whose titles are not known. */
export function runsInTable(given: Sheet, system: string, warn: (reason: string) => void): ReportedRun[] {
  const columns = columnsOf(given.header);
  const { instance, system: systemAt = -1 } = columns;
  if (instance === undefined) throw new Refusal("bad_input", `It needs ${RESULTS_TABLE.needs}.`);
  const isRowOfSums = ({ cells }: SheetRow): boolean =>
    cells[instance] ? isSums(cells[instance]) : / totals?$/i.test(cells[systemAt] ?? "");
  const summaries = [...given.summaries, ...given.rows.filter(isRowOfSums)];
  if (summaries.length > MOST_SUMMARIES) {
    throw new Refusal("bad_input", `It has over ${MOST_SUMMARIES} rows of totals. Remove them.`);
  }
  const table = { ...given, rows: given.rows.filter((row) => !isRowOfSums(row)), summaries };

  const collector = new RunCollector();
  if (columns.resolved === undefined) readWide(table, columns, collector);
  else readLong(table, columns, system, collector);
  refuseSplitRuns(collector.all());
  const runs = collector.finish();
  const others = table.header.flatMap((title, at) =>
    title && !Object.values(columns).includes(at) ? `"${visible(clip(title, 60))}"` : [],
  );
  if (columns.resolved !== undefined && others.length > 0)
    warn(`These columns are not known by their titles, and were not read: ${listSome(others, 10)}.`);
  if (columns.resolved === undefined && runs.length === 1)
    warn(`With no column titled resolved, "${runs[0]?.system}" is read as a system.`);
  return runs;
}
