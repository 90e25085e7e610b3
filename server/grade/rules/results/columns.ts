import { LIMITS, Refusal } from "../../../engine/base";
import { plain, type TableKind, unreadable, wordsOf, yesOrNo } from "../../../review/rules";
import type { CellState } from "../board/board";

/** The documented titles of each field, without case, spaces or punctuation. Of several, the earliest wins. */
const TITLES = {
  instance: "instanceid instance id",
  system: "system modelnameorpath",
  resolved: "resolved",
  run: "run",
  agent: "agent",
  model: "model",
  training_cutoff: "trainingcutoff",
  cost_usd: "cost costusd",
  tokens: "tokens",
  seconds: "seconds",
  component: "component",
  language: "language",
  repo: "repo",
  fixed_on: "fixedon",
};
export type Field = keyof typeof TITLES;
export type Columns = Partial<Record<Field, number>>;

const FIELDS = new Map(
  Object.entries(TITLES).flatMap(([field, titles]) =>
    titles.split(" ").map((title, rank) => [title, { field: field as Field, rank }] as const),
  ),
);

const lookUp = (title: string) => FIELDS.get(wordsOf(title).join(""));

export const isKnownTitle = (title: string): boolean => lookUp(title) !== undefined;

export const RESULTS_TABLE: TableKind = {
  scoreHeader: (titles) =>
    titles.some((title) => lookUp(title)?.field === "instance") ? titles.filter(isKnownTitle).length : 0,
  needs: "columns titled system, instance_id and resolved",
  limits: { bytes: LIMITS.resultsBytes, rows: LIMITS.resultsRows, columns: LIMITS.boardSystems + 20 },
};

export function columnsOf(header: readonly string[]): Columns {
  const known = header.flatMap((title, column) => {
    const found = lookUp(title);
    return found ? { ...found, title, column } : [];
  });
  const twin = known.find((a) => known.some((b) => a !== b && a.field === b.field && a.rank === b.rank));
  if (twin) throw new Refusal("bad_input", `Two columns are titled "${twin.title}". Rename or remove one.`);
  const foreign = known.find(({ field, title }) => field === "cost_usd" && /[€£¥₹]|\b(eur|gbp|cents?)\b/i.test(title));
  if (foreign) throw new Refusal("bad_input", `"${foreign.title}" is not in dollars. Convert or remove the column.`);
  return Object.fromEntries(known.sort((a, b) => b.rank - a.rank).map(({ field, column }) => [field, column]));
}

const WORDS: readonly (readonly [RegExp, CellState])[] = [
  [/^(resolved|solved|fixed|pass(ed)?|success|ok)$/, "resolved"],
  [/^((un|not )(re)?solved|not fixed|fail(ed|ure)?)$/, "unresolved"],
  [/^(error|timeout|timed out)$/, "reported_error"],
];

export function readState(cell: string): CellState {
  const answer = yesOrNo(cell);
  if (answer !== null) return answer ? "resolved" : "unresolved";
  const state = WORDS.find(([words]) => words.test(plain(cell).replaceAll("_", " ")))?.[1];
  if (state) return state;
  throw cell === ""
    ? new Refusal("bad_input", "It doesn't say whether it was resolved. Write true or false, or remove the row.")
    : unreadable(cell, "true or false");
}

const bare = (cell: string): string => cell.replace(/^(US)?\$|\$$|^USD|USD$|[\s'’]/gi, "");

/**
 * Reads a column's amounts. One such as 0,25 or 1.5 settles which mark is the decimal one. Where nothing does, 1,234
 * may be either, unless the amounts are whole.
 */
export function amountReader(column: readonly string[], isWhole: boolean): (cell: string) => number {
  const showsDecimal = (mark: string): boolean => {
    const other = mark === "," ? "\\." : ",";
    const shape = new RegExp(`^(0|\\d{4,}|.*${other}\\d{3})?[${mark}]\\d+$|[${mark}](\\d\\d?|\\d{4,})(e.*)?$`, "i");
    return column.some((cell) => shape.test(bare(cell)));
  };
  const hasPoints = showsDecimal(".");
  const hasCommas = showsDecimal(",");
  return (cell) => {
    let text = bare(cell);
    const [, mark] = /^[1-9]\d{0,2}([.,])\d{3}$/.exec(text) ?? [];
    if (mark && !isWhole && hasPoints === hasCommas && (mark === "," || hasCommas)) {
      throw new Refusal("bad_input", `In "${cell}", the mark may part thousands or decimals. Write it as 1234.5.`);
    }
    const isGrouping = mark && (isWhole || (mark === "," ? hasPoints : hasCommas));
    if (isGrouping || /^\d{1,3}([.,])\d{3}(\1\d{3})+$/.test(text)) text = text.replace(/[.,]/g, "");
    text = text.replace(/[.,](?=\d{3}[.,])/g, "").replace(",", ".");
    if (text.length > 40 || !/^(\d+\.?\d*|\.\d+)(e[+-]?\d\d?)?$/i.test(text))
      throw unreadable(cell, "an amount, such as 0.25");
    return Number(text);
  };
}
