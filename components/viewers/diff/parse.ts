import { isTestPath } from "@/server/engine/languages";
import type { FileDiff, Hunk } from "@/server/engine/patch";
import { endOf, faultOf, filesOf, hunksOf, linesOf, NO_LINE_END } from "@/server/engine/patch";
import { isSourcePath } from "@/server/engine/task";

export const SIGNS = { added: "+", removed: "-", context: " ", header: "", remark: "" } as const;

export interface DiffLine {
  /** A header opens a hunk. A remark says that a file ends without a newline. */
  kind: keyof typeof SIGNS;
  text: string;
  old?: number;
  new?: number;
  /** All the lines of its hunk. */
  hunk: DiffLine[];
  /** The line that it replaces, or that replaces it. */
  partner?: DiffLine;
}

export interface DiffFile {
  path: string;
  /** Of a renamed or copied file. */
  oldPath?: string;
  status: "new file" | "deleted" | "renamed" | "copied" | null;
  isBinary: boolean;
  modeChange?: string;
  lines: DiffLine[];
  added: number;
  removed: number;
}

const STATUSES = {
  added: "new file",
  deleted: "deleted",
  renamed: "renamed",
  copied: "copied",
  changed: null,
} as const;
/** A line of a hunk, but not the line that ends a mailed patch. */
const STRAY_LINE = /^(?!-- \r?\n)[ +-]/;

/** Source is what a reader came for, then tests, then docs. */
const rankOf = ({ path }: DiffFile): number => (isSourcePath(path) ? 0 : isTestPath(path) ? 1 : 2);

function shownLines(read: Hunk): DiffLine[] {
  const lines = [...linesOf(read)];
  const hunk: DiffLine[] = [];
  hunk.push({ kind: "header", text: read.header.replace(/\r$/, ""), hunk });
  // Carriage returns are shown unless the whole hunk has them, since they may be all that changed.
  const isCrlf = lines.every(({ text }) => text.endsWith("\r"));
  const next = { old: read.oldStart, new: read.newStart };
  let removed: DiffLine[] = [];
  let replaced = 0;
  for (const line of lines) {
    const text = isCrlf ? line.text.slice(0, -1) : line.text;
    if (line.sign === "+") {
      const added: DiffLine = { kind: "added", text, new: next.new++, hunk, partner: removed[replaced++] };
      if (added.partner) added.partner.partner = added;
      hunk.push(added);
    } else if (line.sign === "-") {
      if (replaced > 0) [removed, replaced] = [[], 0];
      removed.push({ kind: "removed", text, old: next.old++, hunk });
      hunk.push(removed.at(-1) as DiffLine);
    } else {
      [removed, replaced] = [[], 0];
      hunk.push({ kind: "context", text, old: next.old++, new: next.new++, hunk });
    }
    if (line.isUnended) hunk.push({ kind: "remark", text: NO_LINE_END, hunk });
  }
  return hunk;
}

function fileOf(file: FileDiff): DiffFile {
  const lines = [...hunksOf(file)].flatMap(shownLines);
  return {
    path: file.path,
    oldPath: file.oldPath === file.path ? undefined : file.oldPath,
    status: STATUSES[file.status],
    isBinary: file.binary !== null,
    modeChange: file.modes?.join(" → "),
    lines,
    added: lines.filter(({ kind }) => kind === "added").length,
    removed: lines.filter(({ kind }) => kind === "removed").length,
  };
}

/** Empty for a text that is not a well-formed diff, where any reading of it might hide a line. */
export function parseFiles(patch: string): DiffFile[] {
  const files = filesOf(patch);
  if (faultOf(patch) || files.some((file) => STRAY_LINE.test(patch.slice(endOf(file))))) return [];
  return files.map(fileOf).sort((a, b) => rankOf(a) - rankOf(b));
}
