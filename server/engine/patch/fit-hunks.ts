import { TextBuilder } from "../base/text";
import { type FileBody, type Hunk, hunksOf, linesBefore, linesOf, writeHunkHeader, writeLine } from "./hunks";
import { type Effort, expectedLines, placesOf } from "./place";

export const PLACED = "Placed hunks that lack context lines by their line numbers or by what they remove.";
export const RESTORED_CRS = "Restored the CRLF line ends that the patched file has.";

export interface PlacedHunk {
  hunk: Hunk;
  /** How many of the file's lines come before it. */
  row: number;
  /** Git would put it somewhere else, or nowhere. */
  needsContext: boolean;
  lostCrs: boolean;
}

const CONTEXT = 3;
const HAS_CONTEXT = /(?:^|\n)[ \n]/;

export const isBare = ({ body }: Hunk): boolean => !HAS_CONTEXT.test(body);

/** Git takes a hunk that ends with a change to belong at the end of its file, whatever line it names. */
function endsWithChange(hunk: Hunk): boolean {
  let last = " ";
  for (const { sign } of linesOf(hunk)) last = sign;
  return last !== " ";
}

function rowOf(hunk: Hunk, lines: readonly string[], effort: Effort): number | undefined {
  const stated = linesBefore(hunk.oldStart, hunk.oldCount);
  if (hunk.oldCount > lines.length) return undefined;
  const places = placesOf(hunk, expectedLines(hunk), lines, effort);
  const nearest: number | undefined = places.next().value;
  if (nearest === undefined || nearest === stated) return nearest;
  if (!endsWithChange(hunk)) return nearest;
  if (hunk.oldCount === 0) return undefined;
  const all = [nearest, ...places];
  if (isBare(hunk)) return all.length === 1 && effort.left > 0 ? nearest : undefined;
  return all.find((row) => row + hunk.oldCount === lines.length);
}

/** Whether a line that is added at this row should end with CRLF, as the one before it does. */
const isCrlfAt = (lines: readonly string[], row: number): boolean =>
  [lines[row - 1], lines[row - 2], lines[row]].find((line) => line?.endsWith("\n"))?.endsWith("\r\n") === true;

function hasLostCrs(hunk: Hunk, row: number, lines: readonly string[]): boolean {
  const expected = expectedLines(hunk);
  if (expected[0]?.endsWith("\n")) return expected.some((line, index) => line !== lines[row + index]);
  // With no line end to compare, the lines that it adds must tell.
  if (!isCrlfAt(lines, row) || hunk.body.includes("\r\n")) return false;
  for (const { sign, isUnended } of linesOf(hunk)) if (sign === "+" && !isUnended) return true;
  return false;
}

/** Where each hunk belongs, in the file's order. Null if any has no one place of its own. */
export function placeHunks(diff: FileBody, lines: readonly string[], effort: Effort): PlacedHunk[] | null {
  const placed: PlacedHunk[] = [];
  for (const hunk of hunksOf(diff)) {
    const row = hunk.fault || placed.length > lines.length ? undefined : rowOf(hunk, lines, effort);
    if (row === undefined) return null;
    const isAtEnd = row + hunk.oldCount === lines.length;
    // A line with no end can't be followed.
    if (hunk.oldCount === 0 && lines[row - 1]?.endsWith("\n") === false) return null;
    const needsContext = hunk.oldCount === 0 ? lines.length > 0 : !isAtEnd && endsWithChange(hunk);
    placed.push({ hunk, row, needsContext, lostCrs: hasLostCrs(hunk, row, lines) });
  }
  placed.sort((a, b) => a.row - b.row || a.hunk.oldCount - b.hunk.oldCount);
  const overlaps = placed.some(({ hunk, row }, index) => row + hunk.oldCount > (placed[index + 1]?.row ?? Infinity));
  // An insertion has only its number to go by, which is worth nothing where another hunk's is wrong.
  const hasMoved = placed.some(({ hunk, row }) => row !== linesBefore(hunk.oldStart, hunk.oldCount));
  return overlaps || (hasMoved && placed.some(({ hunk }) => hunk.oldCount === 0)) ? null : placed;
}

const signed = (sign: " " | "-", line: string): string =>
  writeLine({ sign, text: line.replace(/\n$/, ""), isUnended: !line.endsWith("\n") });

function bodyOf({ hunk, row, lostCrs }: PlacedHunk, lines: readonly string[]): string {
  if (!lostCrs) return hunk.body;
  const body = new TextBuilder();
  let next = row;
  for (const line of linesOf(hunk)) {
    if (line.sign !== "+") body.add(signed(line.sign, lines[next++] as string));
    else if (line.isUnended || line.text.endsWith("\r") || !isCrlfAt(lines, next)) body.add(writeLine(line));
    else body.add(`+${line.text}\r\n`);
  }
  return body.text();
}

/** The hunks as `git diff` would have written them, with the file's own context and line ends. */
export function writeHunks(placed: readonly PlacedHunk[], lines: readonly string[]): string {
  const context = (from: number, to: number): string =>
    lines
      .slice(from, to)
      .map((line) => signed(" ", line))
      .join("");
  let text = "";
  let body = "";
  let start = 0;
  let growth = 0;
  let shift = 0;
  for (const [index, each] of placed.entries()) {
    const { hunk, row } = each;
    if (body === "") {
      start = Math.max(row - CONTEXT, 0);
      body = context(start, row);
    }
    const end = row + hunk.oldCount;
    const nextRow = placed[index + 1]?.row ?? Infinity;
    const joinsNext = nextRow - end <= 2 * CONTEXT;
    const stop = joinsNext ? nextRow : Math.min(end + CONTEXT, lines.length);
    body += bodyOf(each, lines) + context(end, stop);
    growth += hunk.newCount - hunk.oldCount;
    if (joinsNext) continue;
    text += writeHunkHeader(start, stop - start, start + shift, stop - start + growth) + body;
    [body, growth, shift] = ["", 0, shift + growth];
  }
  return text;
}

/** The file's text once the hunks are applied. */
export function textAfter(placed: readonly PlacedHunk[], lines: readonly string[]): string {
  const after = new TextBuilder();
  let copied = 0;
  for (const each of placed) {
    after.add(lines.slice(copied, each.row).join(""));
    for (const { sign, text, isUnended } of linesOf({ body: bodyOf(each, lines) })) {
      if (sign !== "-") after.add(isUnended ? text : `${text}\n`);
    }
    copied = each.row + each.hunk.oldCount;
  }
  return after.text() + lines.slice(copied).join("");
}

/**
 * For hunks that have no place, one that git is sure to refuse, as it would put a bare one at the file's end.
 * The refusal is left to git because the file may yet be set aside.
 */
export function refusedHunk(diff: FileBody): string | undefined {
  for (const hunk of hunksOf(diff)) {
    if (hunk.fault) return undefined;
    if (!isBare(hunk) || hunk.oldStart === 0 || (hunk.oldStart === 1 && hunk.oldCount > 0)) continue;
    return `@@ -${hunk.oldStart} +${hunk.oldStart},0 @@\n-\0 This hunk has no place in the file.\n`;
  }
  return undefined;
}
