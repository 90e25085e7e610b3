import type { Place } from "@/components/viewers/use-anchors";
import type { DiffFile, DiffLine } from "./parse";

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
