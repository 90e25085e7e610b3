import { Refusal } from "./errors";

interface Range {
  start: number;
  end: number;
}

function rangeOf(start: string | undefined, length = "1"): Range {
  // An empty range names the line before it.
  const first = Number(start) - (length === "0" ? 0 : 1);
  return { start: first, end: first + Number(length) };
}

/** The buggy text with only the named hunks of its difference from the fixed text. */
export function applyHunks(buggy: string, fixed: string, headers: readonly string[]): string {
  const buggyLines = buggy.split(/(?<=\n)/);
  const fixedLines = fixed.split(/(?<=\n)/);
  const hunks = headers.map((header) => {
    const match = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(header);
    if (!match) throw new Refusal("bad_input", `"${header}" is not a hunk header, such as @@ -12,3 +12,4 @@.`);
    return { header, from: rangeOf(match[1], match[2]), to: rangeOf(match[3], match[4]) };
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
