import { createTwoFilesPatch, OMIT_HEADERS } from "diff";
import { withLf } from "../base/line-ends";
import { rangesOf, writeHunkHeader, writeLine } from "./hunks";
import { NO_FILE, quote } from "./paths";
import { splitLines } from "./place";
import { repairPatch } from "./repair";

/** A patch as a curator edits it. Its files' hashes would go stale, and only a binary change needs them. */
export function patchForEditing(patch: string): string {
  return withLf(patch).replace(/(?<=\n)index [\da-f]+\.\.[\da-f]+( \d+)?\n(?=--- )/g, "");
}

/**
 * Makes each hunk's header agree with its lines, which stay where they are so that git's complaints point at them.
 * `git apply --recount` would pass over all that follows a line with no marker, and so lose it.
 */
export function recountPatch(text: string): { patch: string } | { fault: string } {
  const lines = text.replace(/(?<!\n)\n*$/, "").split("\n");
  const startsFile = (at: number): boolean =>
    lines[at]?.startsWith("diff ") ||
    (["--- ", "+++ ", "@@"] as const).every((start, offset) => lines[at + offset]?.startsWith(start));
  const emptied = new Set<number>();
  for (const [at, header] of lines.entries()) {
    if (!header.startsWith("@@")) continue;
    const ranges = rangesOf(header);
    if (!ranges) return { fault: `line ${at + 1} is no hunk header, such as @@ -12,3 +12,4 @@.` };
    let end = at + 1;
    while (end < lines.length && !lines[end]?.startsWith("@@") && !startsFile(end)) end++;
    while (lines[end - 1] === "") emptied.add(--end);
    const body = lines.slice(at + 1, end);
    const stray = body.findIndex((line) => !/^([ +\\-]|$)/.test(line));
    if (stray >= 0) return { fault: `line ${at + stray + 2} must start with +, - or a space.` };
    if (!body.some((line) => /^[+-]/.test(line)))
      return { fault: `the hunk at line ${at + 1} changes nothing. Delete it.` };
    const count = (other: string): number => body.filter((line) => line[0] !== other && line[0] !== "\\").length;
    const rest = header.slice(header.indexOf(" @@"));
    lines[at] = `@@ -${ranges.oldStart},${count("+")} +${ranges.newStart},${count("-")}${rest}`;
  }
  // A binary change ends with an empty line.
  const kept = lines.filter((_line, at) => !emptied.has(at));
  return { patch: `${kept.join("\n")}\n${text.includes("\nGIT binary patch\n") ? "\n" : ""}` };
}

/** A pasted patch, out of its Markdown fence and with LF. */
export const pastedPatch = (text: string): string =>
  patchForEditing(text.startsWith("```") ? repairPatch(text).patch : text);

const MOST_DIFF_MS = 200;

/** Where the shortest takes too long to find, it replaces every line. */
export function hunksBetween(before: string, after: string): string {
  const options = { headerOptions: OMIT_HEADERS, context: 3, timeout: MOST_DIFF_MS };
  const hunks = createTwoFilesPatch("", "", before, after, undefined, undefined, options);
  if (hunks !== undefined) return hunks;
  const marked = (text: string, sign: "+" | "-"): string[] =>
    splitLines(text).map((line) => writeLine({ sign, text: line.replace(/\n$/, ""), isUnended: !line.endsWith("\n") }));
  const removed = marked(before, "-");
  const added = marked(after, "+");
  return writeHunkHeader(0, removed.length, 0, added.length) + [...removed, ...added].join("");
}

/** A patch between two texts of a file. Null stands for no file, and with `mode` git can make a new one. */
export function textDiff(name: string, before: string | null, after: string | null, mode?: string): string {
  if (before === after) return "";
  const from = quote(`a/${name}`);
  const to = quote(`b/${name}`);
  const made = before === null && mode ? `new file mode ${mode}\n` : "";
  const names = `--- ${before === null ? NO_FILE : from}\n+++ ${after === null ? NO_FILE : to}\n`;
  return `diff --git ${from} ${to}\n${made}${names}${hunksBetween(before ?? "", after ?? "")}`;
}

export const PLAIN_FILE = "100644";
