import { CsvError, type Options, parse } from "csv-parse/sync";
import { refuse } from "../../../collect/rules";
import { decodeUtf8, LIMITS, megabytes, occursOver, Refusal, unixText } from "../../../engine/base";
import { unguardCell } from "./write";

const SEPARATORS = [",", ";", "\t", "|"];
const HEADER_WITHIN = { rows: 30, characters: 50_000 };
/** How a row of sums begins, whose 1 or 0 is nobody's decision. */
const SUMMARY = /^((grand |sub)?totals?|sum|average|mean|count):?$/i;
const HOW_TO_SAVE = 'In the spreadsheet, save or download it as "CSV UTF-8", and import that.';
/** How .xlsx, .ods and .numbers files begin, and how .xls files do. */
const WORKBOOKS = ["504b0304", "d0cf11e0"];

export interface SheetFile {
  name: string;
  bytes: Uint8Array;
}

/** What a kind of table looks like, and how large it may be. */
export interface TableKind {
  /** How many of these titles are known, or 0 if they can't be its header. */
  scoreHeader(titles: string[]): number;
  /** Completes "It needs". */
  needs: string;
  limits: { bytes: number; rows: number; columns: number };
}

/** Numbered as a spreadsheet shows it. */
export interface SheetRow {
  row: number;
  cells: string[];
}

export interface Sheet {
  header: string[];
  /** Only a table that was read from text has one. */
  headerRow?: number;
  rows: SheetRow[];
  /** Rows of sums or means, which are not among the others. */
  summaries: SheetRow[];
}

export const isSummary = (cell: string): boolean => SUMMARY.test(cell);

export function textOf({ name, bytes }: SheetFile, limit: number): string {
  if (bytes.length > limit) refuse(`${name} is over the limit of ${megabytes(limit)}.`);
  const start = Buffer.from(bytes.subarray(0, 4));
  if (WORKBOOKS.includes(start.toString("hex"))) refuse(`${name} is a workbook, not CSV. ${HOW_TO_SAVE}`);
  // UTF-16 with no mark would pass for UTF-8, with a zero beside each letter.
  if (start.includes(0)) refuse(`${name} is not UTF-8 text. ${HOW_TO_SAVE}`);
  return unixText(decodeUtf8(bytes, name, HOW_TO_SAVE));
}

/** The line that reads most like a header, under whichever separator, so a title above it does no harm. */
function findHeader(text: string, { scoreHeader }: TableKind): { delimiter: string; line: number } | null {
  const lines = text.slice(0, HEADER_WITHIN.characters).split("\n", HEADER_WITHIN.rows);
  const guesses = lines.flatMap((content, line) =>
    SEPARATORS.map((delimiter) => {
      const titles = content.split(delimiter);
      const known = titles.length > 1 ? scoreHeader(titles) : 0;
      return { delimiter, line, score: known && known + titles.length / 10_000 };
    }),
  );
  return guesses.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)[0] ?? null;
}

function records(name: string, text: string, options: Options): string[][] {
  try {
    return parse(text, { trim: true, relax_column_count: true, ...options });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    // A quotation in the middle of a typed cell is harmless. One that is left open would swallow rows.
    if (error.code === "INVALID_OPENING_QUOTE") return records(name, text, { ...options, relax_quotes: true });
    refuse(
      `${name} has a quotation mark out of place, ${Number(error.records)} rows below its header. ` +
        'Put the whole cell in quotation marks, and write any inside it twice ("").',
    );
  }
}

export function readSheet(file: SheetFile, kind: TableKind): Sheet {
  const { name } = file;
  const { limits } = kind;
  const text = textOf(file, limits.bytes);
  if (text.trim() === "") refuse(`${name} is empty.`);
  const found = findHeader(text, kind);
  if (!found) {
    refuse(
      `${name} has no header in its first ${HEADER_WITHIN.rows} rows. It needs ${kind.needs}, separated by commas, semicolons or tabs.`,
    );
  }
  const above = text.split("\n", found.line).reduce((length, line) => length + line.length + 1, 0);
  // A spreadsheet may save a million empty rows after the last, which must not count towards the limit.
  let end = text.length;
  while (["\n", found.delimiter].includes(text.charAt(end - 1))) end--;
  const table = text.slice(above, end);
  const overLimit = (limit = `${limits.rows} rows or ${limits.columns} columns`): Refusal =>
    new Refusal("bad_input", `${name} is over the limit of ${limit}. Split it.`);
  // Counting is far cheaper than parsing. With no quotation mark, each line is a row.
  if (!table.includes('"') && occursOver(limits.rows, table, "\n")) throw overLimit();
  if (occursOver(LIMITS.tableCells, table, found.delimiter)) throw overLimit(`${LIMITS.tableCells} cells`);
  const [header = [], ...body] = records(name, table, { delimiter: found.delimiter, to: limits.rows + 2 });
  if (body.length > limits.rows || header.length > limits.columns) throw overLimit();
  const isRepeatedHeader = (cells: string[]): boolean => header.every((title, index) => title === cells[index]);
  const rows = body
    .map((cells, index) => ({ row: found.line + index + 2, cells }))
    .filter(({ cells }) => !isRepeatedHeader(cells))
    .map(({ row, cells }) => ({ row, cells: cells.map((cell) => unguardCell(cell).trim()) }))
    .filter(({ cells }) => cells.some(Boolean));
  const isSums = ({ cells }: SheetRow): boolean => isSummary(cells.find(Boolean) ?? "");
  return {
    header: header.map((title) => title.trim()),
    headerRow: found.line + 1,
    rows: rows.filter((row) => !isSums(row)),
    summaries: rows.filter(isSums),
  };
}
