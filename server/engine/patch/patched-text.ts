import { type FileBody, type Hunk, hunksOf, linesOf, nextLine } from "./hunks";
import { placesOf } from "./place";

interface ChangedLines {
  after: string[];
  /** Rows, from 0, of the text before. */
  removed: number[];
  /** Rows of the text after. */
  added: number[];
}

/** A line, and its row before any change. One that was added has none. */
type Line = { text: string; row?: number };

const textOf = ({ text }: { text: string }): string => text.replace(/\r$/, "");

function withHunks(lines: readonly Line[], hunks: Iterable<Hunk>): Line[] | null {
  const placed: { hunk: Hunk; start: number }[] = [];
  const texts = lines.map(({ text }) => text);
  for (const hunk of hunks) {
    const expected = [...linesOf(hunk)].filter(({ sign }) => sign !== "+").map(textOf);
    const [start] = placesOf(hunk, expected, texts, { left: Infinity });
    if (start === undefined) return null;
    placed.push({ hunk, start });
  }
  const result: Line[] = [];
  let next = 0;
  const copyUpTo = (end: number): void => {
    for (const line of lines.slice(next, end)) result.push(line);
    next = end;
  };
  for (const { hunk, start } of placed.sort((a, b) => a.start - b.start)) {
    if (start < next) return null;
    copyUpTo(start);
    for (const line of linesOf(hunk)) {
      if (line.sign === "+") result.push({ text: textOf(line) });
      else if (line.sign === "-") next++;
      else copyUpTo(next + 1);
    }
  }
  copyUpTo(lines.length);
  return result;
}

/** What a series of diffs to one file changes in all, or null if a hunk matches nowhere. */
export function changedLines(before: readonly string[], diffs: readonly FileBody[]): ChangedLines | null {
  let lines: Line[] | null = before.map((text, row) => ({ text, row }));
  for (const diff of diffs) lines &&= withHunks(lines, hunksOf(diff));
  if (!lines) return null;
  const kept = new Set(lines.map(({ row }) => row));
  return {
    after: lines.map(({ text }) => text),
    removed: [...before.keys()].filter((row) => !kept.has(row)),
    added: lines.flatMap(({ row }, index) => (row === undefined ? [index] : [])),
  };
}

// Placing hunks and matching patterns take memory for each line.
export const HUGE_PATCH_LENGTH = 1_000_000;
const PIECE_LENGTH = 50_000;

/** A long text in parts that end with a line. */
export function* piecesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const end = nextLine(text, start + PIECE_LENGTH);
    yield text.slice(start, end);
    start = end;
  }
}

/** A file's text after these diffs to it, with LF. Where they can't be placed, it is only the lines that they show. */
export function patchedText(before: string | undefined, diffs: readonly FileBody[]): string {
  const isSmall = diffs.every(({ body }) => body.length <= HUGE_PATCH_LENGTH);
  const placed = isSmall && changedLines(before ? before.split(/\r?\n/) : [], diffs);
  if (placed) return placed.after.join("\n");
  const shown = (piece: string): string => piece.split(/(?<![^\n])(?:[-@\\][^\n]*\n|[+ ])/).join("");
  return diffs.flatMap(({ body }) => Array.from(piecesOf(body), shown)).join("");
}
