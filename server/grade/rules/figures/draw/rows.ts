import { s } from "hastscript";
import { type Canvas, clipTo, LETTER, type Shape, text, tipped } from "./pen";

/** A long figure repeats its header this often, so that one is always on the screen. */
const ROWS_A_BLOCK = 30;

export interface Rows {
  /** Where the names end. */
  left: number;
  height: number;
  /** The middle of a row. */
  y(row: number): number;
  /** The rows under each header. */
  blocks: { top: number; bottom: number }[];
  names: Shape[];
}

export function nameWidth(names: readonly string[], width: number): number {
  const longest = names.reduce((most, name) => Math.max(most, name.length), 0);
  return Math.min(longest * LETTER + 14, width * (width < 500 ? 0.42 : 0.3));
}

/** A row for each system, with its name at the left. */
export function layRows(names: readonly string[], canvas: Canvas, rowHeight: number, headerHeight: number): Rows {
  const { width, palette, highlight, systemUrl } = canvas;
  const left = nameWidth(names, width);
  const perBlock = names.length > ROWS_A_BLOCK * 1.5 && headerHeight > 0 ? ROWS_A_BLOCK : names.length;
  const top = (row: number): number => (Math.floor(row / perBlock) + 1) * headerHeight + row * rowHeight;
  const y = (row: number): number => top(row) + rowHeight / 2;
  const blocks = Array.from({ length: Math.ceil(names.length / perBlock) }, (_unused, block) => ({
    top: top(block * perBlock),
    bottom: top(Math.min((block + 1) * perBlock, names.length) - 1) + rowHeight,
  }));
  const label = (name: string, row: number): Shape =>
    tipped(name, systemUrl?.(name), [
      name === highlight ? s("rect", { y: top(row), width, height: rowHeight, fill: palette.line }) : null,
      text(left - 10, y(row), clipTo(name, left - 12), palette.ink, {
        textAnchor: "end",
        fontWeight: name === highlight ? 700 : undefined,
      }),
    ]);
  return { left, y, blocks, height: (blocks.at(-1)?.bottom ?? 0) + 4, names: names.map(label) };
}

/** Column titles that lean to the right, above a point. */
export const leaning = (x: number, y: number, title: string, fill: string): Shape =>
  text(0, 0, title, fill, { transform: `translate(${Math.round(x)} ${Math.round(y)}) rotate(-55)` });

/** How much room above and to the right a leaning title of so many letters takes. */
export const leaningRoom = (letters: number): { up: number; across: number } => ({
  up: letters * LETTER * 0.82 + 14,
  across: letters * LETTER * 0.58,
});
