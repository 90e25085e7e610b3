import { Refusal } from "../base/errors";
import { linesBefore, NOT_A_HUNK_HEADER, rangesOf } from "./hunks";

interface Range {
  start: number;
  end: number;
}

function rangeOf(start: number, count: number): Range {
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
