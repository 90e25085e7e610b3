import {
  type HunkLine,
  hunksOf,
  linesBefore,
  linesOf,
  type Hunk as PatchHunk,
  signedLines,
  writeHunkHeader,
  writeLine,
} from "../patch/hunks";
import { type FileDiff, filesOf, textOf } from "../patch/parse";
import type { Side } from "../ports/source";

/** One run of removed and added lines, or a whole file where that can't be divided. */
export interface Change {
  path: string;
  /** Positions in the patch, which also order and group the changes. */
  file: number;
  hunk: number;
  isNewFile: boolean;
  /** The lines that it removes and their first row, from 0, in the buggy file. */
  before: { row: number; lines: string[] };
  /** The same for those that it adds, in the file with the whole fix. */
  after: { row: number; lines: string[] };
}

interface Line extends HunkLine {
  /** Null for context. */
  change: Change | null;
}

interface Hunk {
  firstOldLine: number;
  lines: Line[];
}

type File = { header: string; hunks: Hunk[] } | { text: string; whole: Change };

interface DividedPatch {
  changes: Change[];
  /** A patch of these changes alone, which applies to the same code as the whole does. */
  patchOf(kept: readonly Change[]): string;
}

const CONTEXT = 3;

function divideHunk(hunk: PatchHunk, place: Pick<Change, "path" | "file" | "hunk">): Hunk {
  const rows = { before: linesBefore(hunk.oldStart, hunk.oldCount), after: linesBefore(hunk.newStart, hunk.newCount) };
  const startChange = (): Change => ({
    ...place,
    isNewFile: false,
    before: { row: rows.before, lines: [] },
    after: { row: rows.after, lines: [] },
  });
  let change: Change | null = null;
  const lines = Array.from(linesOf(hunk), (line): Line => {
    change = line.sign === " " ? null : (change ?? startChange());
    change?.[line.sign === "+" ? "after" : "before"].lines.push(line.text);
    if (line.sign !== "+") rows.before++;
    if (line.sign !== "-") rows.after++;
    return { ...line, change };
  });
  return { firstOldLine: linesBefore(hunk.oldStart, hunk.oldCount) + 1, lines };
}

function divideFile(diff: FileDiff, file: number): File {
  const { path, header, status, modes } = diff;
  const hunks = [...hunksOf(diff)];
  if (hunks.length === 0 || status === "added" || status === "deleted" || modes) {
    const side = (sign: "+" | "-"): Change[Side] => ({ row: 0, lines: signedLines(diff, sign) });
    const whole = { path, file, hunk: 0, isNewFile: status === "added", before: side("-"), after: side("+") };
    return { text: textOf(diff), whole };
  }
  return {
    // Its hashes would name a result that a part of the patch doesn't give.
    header: header.replace(/^index .*\n/m, ""),
    hunks: hunks.map((each, hunk) => divideHunk(each, { path, file, hunk })),
  };
}

/** The hunk's lines without the changes that are left out, cut into stretches of changes with their context. */
function stretchesOf(hunk: Hunk, kept: ReadonlySet<Change>): { oldStart: number; lines: Line[] }[] {
  const lines = hunk.lines.flatMap((line): Line | [] => {
    if (!line.change || kept.has(line.change)) return line;
    return line.sign === "-" ? { ...line, sign: " " } : [];
  });
  const stretches: ReturnType<typeof stretchesOf> = [];
  let oldLine = hunk.firstOldLine;
  let wasShown = false;
  for (const [index, line] of lines.entries()) {
    const isShown = lines.slice(Math.max(index - CONTEXT, 0), index + CONTEXT + 1).some(({ sign }) => sign !== " ");
    if (isShown && !wasShown) stretches.push({ oldStart: oldLine, lines: [] });
    if (isShown) stretches.at(-1)?.lines.push(line);
    if (line.sign !== "+") oldLine++;
    wasShown = isShown;
  }
  return stretches;
}

function renderFile(file: File, kept: ReadonlySet<Change>): string {
  if ("whole" in file) return kept.has(file.whole) ? file.text : "";
  let shift = 0;
  const hunks = file.hunks
    .flatMap((hunk) => stretchesOf(hunk, kept))
    .map(({ oldStart, lines }) => {
      const without = (marker: string): number => lines.filter(({ sign }) => sign !== marker).length;
      const header = writeHunkHeader(oldStart - 1, without("+"), oldStart - 1 + shift, without("-"));
      shift += without("-") - without("+");
      return header + lines.map(writeLine).join("");
    });
  return hunks.length > 0 ? file.header + hunks.join("") : "";
}

/** Divides a patch that git wrote. */
export function dividePatch(patch: string): DividedPatch {
  const files = filesOf(patch).map(divideFile);
  const changes = files.flatMap((file) =>
    "whole" in file ? file.whole : file.hunks.flatMap(({ lines }) => lines.flatMap(({ change }) => change ?? [])),
  );
  return {
    changes: [...new Set(changes)],
    patchOf(kept) {
      const wanted = new Set(kept);
      const touched = new Set(kept.map(({ file }) => file));
      return files.map((file, index) => (touched.has(index) ? renderFile(file, wanted) : "")).join("");
    },
  };
}

export interface Rows {
  firstRow: number;
  lastRow: number;
}

/** A name that some lines give a meaning to. */
export interface Binding extends Rows {
  name: string;
  /** A list imports or exports many names. A field is set on `self` or `this`, inside a function. */
  kind: "function" | "value" | "type" | "list" | "field";
  /** Of a function: the last row before its body's statements. */
  headRow?: number;
}

/** What narrowing must know of a file of code. */
export interface CodeOutline {
  /** Those that are in no other function. */
  functions: Rows[];
  bindings: Binding[];
}

export const wordsIn = (text: string): string[] => text.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu) ?? [];
