import { filledLines, isJsonLines, isObject, LIMITS, parseJson, Refusal } from "../../../engine/base";
import { readSheet, type Sheet, textOf } from "../../../review/rules";
import type { ReportedRun } from "../board/reported";
import { RESULTS_TABLE } from "./columns";
import type { ResultsFile } from "./folders";
import { runsInReport } from "./reports";
import { runsInTable } from "./table";

const SAYS_NOTHING = /^(run[-_])?(eval[-_])?(results?|reports?)$|^f2p_eval_summary$|^per_instance_details$/i;

/** A file's own name or, where that is only "results" or the like, its folder's. */
function systemNamedBy(path: string): string {
  const parts = path.replace(/\.\w+$/, "").split("/");
  return parts.findLast((part) => part !== "" && !SAYS_NOTHING.test(part)) ?? parts.at(-1) ?? path;
}

function tableOfRecords(records: readonly unknown[]): Sheet {
  const bad = records.findIndex((record) => !isObject(record));
  if (bad >= 0) throw new Refusal("bad_input", `Row ${bad + 1} is not an object with instance_id and resolved.`);
  const objects = records.filter(isObject);
  const header = [...new Set(objects.flatMap(Object.keys))];
  const { rows, columns } = RESULTS_TABLE.limits;
  if (header.length > columns || objects.length > rows) {
    throw new Refusal("bad_input", `It is over the limit of ${rows} rows or ${columns} fields.`);
  }
  // A row takes room for each field that any other has.
  if (header.length * objects.length > LIMITS.tableCells) {
    throw new Refusal(
      "bad_input",
      `Its ${objects.length} rows have ${header.length} different fields, which is too many.`,
    );
  }
  const cell = (value: unknown): string =>
    typeof value === "object" || value === undefined ? "" : String(value).trim();
  const cellsOf = (record: Record<string, unknown>): string[] => header.map((key) => cell(record[key]));
  return { header, rows: objects.map((record, at) => ({ row: at + 1, cells: cellsOf(record) })), summaries: [] };
}

function readAny(file: ResultsFile, system: string, warn: (reason: string) => void): ReportedRun[] {
  const text = textOf(file, LIMITS.resultsBytes);
  if (!/^\s*(\{|\[\s*[{"\]])/.test(text)) return runsInTable(readSheet(file, RESULTS_TABLE), system, warn);
  const [first, second] = filledLines(text);
  if (second && isJsonLines(first?.content ?? "", second.content)) {
    const records = Array.from(filledLines(text), ({ content, line }) => parseJson(content, line));
    return runsInTable(tableOfRecords(records), system, warn);
  }
  const value = parseJson(text);
  const isOneRow = isObject(value) && typeof value.instance_id === "string";
  return isObject(value) && !isOneRow
    ? runsInReport(value, text, system, file.total)
    : runsInTable(tableOfRecords([value].flat()), system, warn);
}

/** The runs that a file of results reports. `system` is for a file that names none. */
export function readResults(
  file: ResultsFile,
  system = file.system ?? systemNamedBy(file.name),
  warn = (_reason: string): void => {},
): ReportedRun[] {
  const runs = readAny(file, system, warn);
  if (runs.length === 0) throw new Refusal("bad_input", "It holds no results.");
  return runs;
}
