import { s } from "hastscript";
import { percent } from "../../../../engine/base";
import type { Figure } from "../data";
import {
  type Canvas,
  clipTo,
  type Drawing,
  LETTER,
  layRows,
  leaning,
  leaningRoom,
  nameWidth,
  round,
  text,
  tipped,
} from "./pen";

const NARROWEST = 30;
const WIDEST = 140;
const LEANING_LETTERS = 20;

/** The least width at which every cell can hold its number. */
export const componentsWidth = ({ columns }: Figure<"components">): number => 190 + columns.length * NARROWEST;

export function drawComponents({ rows, columns }: Figure<"components">, canvas: Canvas): Drawing {
  const { width, palette } = canvas;
  const room = width - nameWidth(rows, width);
  const titles = columns.map(({ label }) => label.replace(/^[^/]+\//, ""));
  const longest = Math.min(Math.max(...titles.map(({ length }) => length)), LEANING_LETTERS);
  const leans = longest * LETTER > room / columns.length;
  const { up, across } = leans ? leaningRoom(longest) : { up: 20, across: 0 };
  const cell = Math.min(Math.min(room / columns.length, (room - across) / (columns.length - 0.5)), WIDEST);
  const rowHeight = rows.length > 12 ? 22 : 32;
  const { left, y, blocks, height, labels } = layRows(rows, canvas, rowHeight, up + 22);
  const middle = (column: number): number => left + (column + 0.5) * cell;
  const highest = Math.max(...rows.flatMap(({ rates }) => rates)) || 1;

  const headers = blocks.flatMap(({ top }) =>
    columns.map(({ label, instances }, column) => {
      const title = clipTo(titles[column] ?? "", longest * LETTER);
      return tipped(label, undefined, [
        leans
          ? leaning(middle(column), top - 22, title, palette.ink)
          : text(middle(column), top - 26, title, palette.ink, { textAnchor: "middle" }),
        text(middle(column), top - 10, `${cell < 56 ? "" : "n = "}${instances}`, palette.muted, {
          textAnchor: "middle",
          fontSize: 11,
        }),
      ]);
    }),
  );
  const cells = rows.flatMap(({ name, rates }, row) =>
    rates.map((rate, column) =>
      tipped(`${name}, ${columns[column]?.label}: ${percent(rate)} of ${columns[column]?.instances}`, undefined, [
        s("rect", {
          x: round(left + column * cell + 1),
          y: y(row) - rowHeight / 2 + 1,
          width: round(cell - 2),
          height: rowHeight - 2,
          rx: 2,
          fill: palette.accent,
          // No stronger, so that the number can be read on it in either theme.
          fillOpacity: round(4 + 48 * (rate / highest)) / 100,
        }),
        text(middle(column), y(row), `${Math.round(rate * 100)}${cell < 40 ? "" : "%"}`, palette.ink, {
          textAnchor: "middle",
        }),
      ]),
    ),
  );
  return {
    height,
    shapes: [...labels, ...headers, ...cells],
    key: "The percentage resolved, under each column's number of instances. A stronger shade is a higher rate.",
  };
}
