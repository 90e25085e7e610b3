import { type FileBody, type Hunk, hunksOf, linesOf } from "../../patch/hunks";
import { placesOf } from "../../patch/place";

export interface ChangedLines {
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
