import type { Element } from "hast";
import { s } from "hastscript";
import { clip } from "../../../../engine/base";

export interface Palette {
  ink: string;
  muted: string;
  line: string;
  panel: string;
  accent: string;
}

/** For a page, whose theme sets these. */
export const THEMED: Palette = {
  ink: "var(--color-ink)",
  muted: "var(--color-muted)",
  line: "var(--color-line)",
  panel: "var(--color-panel)",
  accent: "var(--color-accent)",
};

/** For a file, since drawing programs don't read variables. */
export const PRINTED: Palette = { ink: "#1c1c22", muted: "#5f5f6d", line: "#e4e4e9", panel: "#fff", accent: "#504cc8" };

export interface Canvas {
  width: number;
  palette: Palette;
  /** A system that is to stand out. */
  highlight?: string;
  systemUrl?(name: string): string;
  cellUrl?(name: string, instanceId: string, predictionId: number): string;
}

export interface Drawing {
  height: number;
  shapes: Shape[];
  /** How to read it. */
  key: string;
}

export type Shape = Element | null;

type Attributes = Record<string, string | number | undefined>;

/** A generous mean, for type of 12 pixels that can't be measured where it is drawn. */
export const LETTER = 6.5;

export const round = (value: number): number => Math.round(value * 10) / 10;

export const clipTo = (label: string, width: number): string =>
  clip(label, Math.max(Math.floor(width / LETTER), 3)).toWellFormed();

export const text = (x: number, y: number, content: string, fill: string, more: Attributes = {}): Element =>
  s("text", { x: round(x), y: round(y + 4), fill, ...more }, content);

export const line = (from: Point, to: Point, stroke: string, more: Attributes = {}): Element =>
  s("path", { d: pathThrough([from, to]), stroke, ...more });

export type Point = readonly [x: number, y: number];

export const pathThrough = (points: readonly Point[]): string =>
  points.map(([x, y], index) => `${index ? "L" : "M"}${round(x)} ${round(y)}`).join("");

const OUTLINES = {
  circle: "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
  dot: "m-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0",
  square: "m-4-4h8v8h-8z",
  triangle: "m0-5.5l5 9h-10z",
  diamond: "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z",
  wedge: "m0 5.5l5-9h-10z",
};
export type Outline = keyof typeof OUTLINES;

export const marker = ([x, y]: Point, outline: Outline, stroke: string, fill: string): Element =>
  s("path", { d: `M${round(x)} ${round(y)}${OUTLINES[outline]}`, stroke, fill, strokeWidth: 1.5 });

/** Shapes with a tooltip, and a link if there is one. The table beside a figure has those links for the keyboard. */
export const tipped = (tip: string, href: string | undefined, shapes: Shape[]): Element =>
  s(href ? "a" : "g", href ? { href, tabIndex: -1, ariaLabel: tip } : {}, [s("title", tip), ...shapes]);

export const scale =
  (from: number, to: number, start: number, end: number) =>
  (value: number): number =>
    start + ((value - from) / (to - from || 1)) * (end - start);

/** Round steps from 0 that cover `most`. */
export function ticksUpTo(most: number, count: number): number[] {
  const rough = (most || 1) / count;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 2.5, 5].find((factor) => factor * unit >= rough) ?? 10);
  const steps = Math.ceil((most || 1) / step - 1e-9);
  return Array.from({ length: steps + 1 }, (_unused, index) => Number((index * step).toPrecision(6)));
}

export const rateTick = (rate: number): string => `${round(rate * 100)}%`;

/** A rate's axis up the left of a plot, and its grid. */
export function rateAxis(most: number, box: Box, palette: Palette): { y(rate: number): number; shapes: Shape[] } {
  const ticks = ticksUpTo(most, 5);
  const y = scale(0, ticks.at(-1) ?? 1, box.bottom, box.top);
  const shapes = ticks.flatMap((tick) => [
    line([box.left, y(tick)], [box.right, y(tick)], palette.line),
    text(box.left - 8, y(tick), rateTick(tick), palette.muted, { textAnchor: "end" }),
  ]);
  return { y, shapes };
}

export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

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
  labels: Shape[];
}

export function nameWidth(rows: readonly { name: string }[], width: number): number {
  const longest = rows.reduce((most, { name }) => Math.max(most, name.length), 0);
  return Math.min(longest * LETTER + 14, width * (width < 500 ? 0.42 : 0.3));
}

/** A row for each system, with its name at the left. */
export function layRows(rows: { name: string }[], canvas: Canvas, rowHeight: number, headerHeight: number): Rows {
  const { width, palette, highlight, systemUrl } = canvas;
  const left = nameWidth(rows, width);
  const perBlock = rows.length > ROWS_A_BLOCK * 1.5 ? ROWS_A_BLOCK : rows.length;
  const top = (row: number): number => (Math.floor(row / perBlock) + 1) * headerHeight + row * rowHeight;
  const y = (row: number): number => top(row) + rowHeight / 2;
  const blocks = Array.from({ length: Math.ceil(rows.length / perBlock) }, (_unused, block) => ({
    top: top(block * perBlock),
    bottom: top(Math.min((block + 1) * perBlock, rows.length) - 1) + rowHeight,
  }));
  const label = ({ name }: { name: string }, row: number): Shape =>
    tipped(name, systemUrl?.(name), [
      name === highlight ? s("rect", { y: top(row), width, height: rowHeight, fill: palette.line }) : null,
      text(left - 10, y(row), clipTo(name, left - 12), palette.ink, {
        textAnchor: "end",
        fontWeight: name === highlight ? 700 : undefined,
      }),
    ]);
  return { left, y, blocks, height: (blocks.at(-1)?.bottom ?? 0) + 4, labels: rows.map(label) };
}

/** Column titles that lean to the right, above a point. */
export const leaning = (x: number, y: number, title: string, fill: string): Shape =>
  text(0, 0, title, fill, { transform: `translate(${Math.round(x)} ${Math.round(y)}) rotate(-55)` });

/** How much room above and to the right a leaning title of so many letters takes. */
export const leaningRoom = (letters: number): { up: number; across: number } => ({
  up: letters * LETTER * 0.82 + 14,
  across: letters * LETTER * 0.58,
});
