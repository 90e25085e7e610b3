import { percent } from "../../../engine/base";
import { LETTERS, predates, stateAt } from "../board/board";
import { MEASURE_LOOKS, stateInWords } from "../board/words";
import type { Figure } from "./data";

export interface FigureTable {
  header: string[];
  /** Each starts with a system's name. */
  rows: string[][];
}

/** A row for each run and instance, which `import --board` reads back. */
function matrixTable({ columns, rows }: Figure<"matrix">): FigureTable {
  return {
    header: ["system", "run", "instance_id", "resolved", "detail", "predates_cutoff"],
    rows: rows.flatMap(({ name, outcomes, training_cutoff }) =>
      outcomes.flatMap((letters, run) =>
        columns.map((column, at) => [
          name,
          String(run + 1),
          column.instance_id,
          String(letters[at] === LETTERS.resolved),
          stateInWords(stateAt(letters, at)),
          training_cutoff && column.fixed_on ? String(predates(column, training_cutoff)) : "",
        ]),
      ),
    ),
  };
}

/** A figure's numbers: rounded for a reader, or in full for a spreadsheet, with rates from 0 to 1. */
export function tableOf(figure: Figure, audience: "reader" | "spreadsheet"): FigureTable {
  const isForReader = audience === "reader";
  const number = (value: number): string => String(Number(value.toPrecision(isForReader ? 6 : 10)));
  const rate = isForReader ? percent : number;
  const yesOrNo = (value: boolean): string => (value ? "yes" : "no");
  switch (figure.kind) {
    case "intervals":
      return {
        header: ["System", "Best rank", "Worst rank", "Resolved", "Instances", "Rate", "Low", "High"],
        // A spreadsheet would take a range such as 1-2 for a date.
        rows: figure.rows.map((row) => [
          row.name,
          row.rank.replace(/–.*/, ""),
          row.rank.replace(/.*–/, ""),
          number(row.resolved),
          String(row.total),
          ...[row.rate, row.ci_low, row.ci_high].map(rate),
        ]),
      };
    case "cost":
      return {
        header: ["System", "Rate", "Dollars an instance", "On the Pareto front", "Cost is of all predictions"],
        rows: figure.rows.map((row) => [
          row.name,
          rate(row.rate),
          (isForReader ? MEASURE_LOOKS.cost_usd.format : number)(row.cost_usd),
          yesOrNo(row.on_front),
          yesOrNo(!row.partial),
        ]),
      };
    case "matrix":
      return matrixTable(figure);
    default:
      return {
        header: ["System", ...figure.columns.map(({ label, instances }) => `${label} (n = ${instances})`)],
        rows: figure.rows.map(({ name, rates }) => [name, ...rates.map(rate)]),
      };
  }
}
