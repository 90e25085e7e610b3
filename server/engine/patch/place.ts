import { type Hunk, linesBefore, linesOf } from "./hunks";

/** How many more lines may be compared. A patch could otherwise ask for a whole search with each of its hunks. */
export interface Effort {
  left: number;
}

/** A text's lines, each with its line end. */
export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The lines that a hunk expects to find, each with its line end. */
export function expectedLines(hunk: Hunk): string[] {
  const lines: string[] = [];
  for (const { sign, text, isUnended } of linesOf(hunk)) if (sign !== "+") lines.push(isUnended ? text : `${text}\n`);
  return lines;
}

const isSameButForCr = (line: string, expected: string): boolean =>
  line === expected || (line.length === expected.length + 1 && line === `${expected.slice(0, -1)}\r\n`);

/** Each row at which a file has the expected lines, with or without their CRs. As in git, the nearest comes first. */
export function* placesOf(
  hunk: Hunk,
  expected: readonly string[],
  lines: readonly string[],
  effort: Effort,
): Generator<number> {
  const last = lines.length - expected.length;
  const stated = Math.min(Math.max(linesBefore(hunk.oldStart, hunk.oldCount), 0), last);
  const fitsAt = (row: number): boolean =>
    row >= 0 &&
    row <= last &&
    expected.every((line, index) => effort.left-- > 0 && isSameButForCr(lines[row + index] as string, line));
  for (let distance = 0; distance <= last && effort.left > 0; distance++) {
    if (fitsAt(stated + distance)) yield stated + distance;
    if (distance > 0 && fitsAt(stated - distance)) yield stated - distance;
  }
}
