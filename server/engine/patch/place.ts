import { Refusal } from "../base/errors";
import type { Span } from "../base/quotations";
import { type Hunk, linesBefore, linesOf, NOT_A_HUNK_HEADER, rangesOf } from "./hunks";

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

function rangeOf(start: number, count: number): Span {
  const first = linesBefore(start, count);
  return { start: first, end: first + count };
}

/** The buggy text with only the named hunks of its difference from the fixed text. */
export function applyHunks(buggy: string, fixed: string, headers: readonly string[]): string {
  const buggyLines = buggy.split(/(?<=\n)/);
  const fixedLines = fixed.split(/(?<=\n)/);
  const hunks = headers.map((header) => {
    const ranges = rangesOf(header);
    if (!ranges) throw new Refusal("bad_input", `"${header}" ${NOT_A_HUNK_HEADER}.`);
    return { header, from: rangeOf(ranges.oldStart, ranges.oldCount), to: rangeOf(ranges.newStart, ranges.newCount) };
  });

  let result = "";
  let copied = 0;
  for (const { header, from, to } of hunks.sort((a, b) => a.from.start - b.from.start)) {
    const inside = from.start >= copied && from.end <= buggyLines.length && to.end <= fixedLines.length;
    const opensWithContext = from.start === 0 ? to.start === 0 : buggyLines[from.start] === fixedLines[to.start];
    if (!inside || !opensWithContext) {
      throw new Refusal("bad_input", `The hunk ${header} is not part of the difference between the two versions.`);
    }
    result += buggyLines.slice(copied, from.start).join("") + fixedLines.slice(to.start, to.end).join("");
    copied = from.end;
  }
  return result + buggyLines.slice(copied).join("");
}
