import type { Place } from "@/components/viewers/use-anchors";
import { isTestPath } from "@/server/engine/languages";
import {
  endOf,
  type FileDiff,
  faultOf,
  filesOf,
  type Hunk,
  hunksOf,
  linesOf,
  NO_LINE_END,
} from "@/server/engine/patch";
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

export interface TreeNode<File> {
  name: string;
  /** A node has a file or children. */
  file?: File;
  children: TreeNode<File>[];
}

/** Deeper folders are written as one, so that no path can make the tree too deep to draw. */
const DEEPEST = 12;

/** Folders in the order of their first files. One that holds only another folder is joined with it. */
export function treeOf<File extends { path: string }>(files: readonly File[], depth = 0): TreeNode<File>[] {
  const folders = new Map<string | File, File[]>();
  for (const file of files) {
    const parts = file.path.split("/");
    const key = depth < Math.min(parts.length - 1, DEEPEST) ? (parts[depth] as string) : file;
    if (!folders.get(key)?.push(file)) folders.set(key, [file]);
  }
  return [...folders].map(([key, inside]) => {
    if (typeof key !== "string") return { name: key.path.split("/").slice(depth).join("/"), file: key, children: [] };
    const children = treeOf(inside, depth + 1);
    const [only] = children;
    return only && !only.file && children.length === 1
      ? { ...only, name: `${key}/${only.name}` }
      : { name: key, children };
  });
}

export type Layout = "unified" | "split";

/** One line across the whole width, or the two sides. A context line is on both. */
export type Row = readonly [DiffLine] | readonly [old: DiffLine | undefined, now: DiffLine | undefined];

/** A whole new file reads better as code than as a wall of green. */
export const readsAsCode = (file: DiffFile): boolean => file.status === "new file" && file.added > 0;

export function rowsOf(file: DiffFile, layout: Layout): Row[] {
  if (readsAsCode(file)) return file.lines.filter(({ kind }) => kind === "added").map((line) => [line]);
  if (layout === "unified" || file.status === "deleted") return file.lines.map((line) => [line]);
  let side: DiffLine["kind"] = "context";
  return file.lines.flatMap((line): Row[] => {
    if (line.kind === "header") return [[line]];
    if (line.kind !== "remark") side = line.kind;
    if (side === "context") return [[line, line]];
    if (side === "removed") return [[line, line.partner]];
    return line.partner ? [] : [[undefined, line]];
  });
}

export function placeOf({ path }: DiffFile, line: DiffLine): Place | undefined {
  if (line.new !== undefined) return { line: line.new, file: { path, side: "new" } };
  return line.old === undefined ? undefined : { line: line.old, file: { path, side: "old" } };
}

export function lineAt(file: DiffFile, place: Place): DiffLine | undefined {
  const side = place.file?.path === file.path && place.file.side;
  return side ? file.lines.find((line) => line[side] === place.line) : undefined;
}

/** The line of a row on which the cursor may stand, on this side if there is one. */
export function stopIn(row: Row, side: "old" | "new"): DiffLine | undefined {
  const isNumbered = (line: DiffLine | undefined): boolean => (line?.new ?? line?.old) !== undefined;
  return side === "old" ? row.find(isNumbered) : row.findLast(isNumbered);
}
