import { s } from "hastscript";
import { plural } from "../../../../engine/base";
import { LETTERS, predates, stateAt } from "../../board/board";
import { stateInWords } from "../../board/words";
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
  type Shape,
  text,
  tipped,
} from "./pen";

type Matrix = Figure<"matrix">;
type Row = Matrix["rows"][number];

const NARROWEST_CELL = 15;
const MOST_CELLS = 3000;
const NARROWEST_STRIPE = 5;
const SHADES = 4;
const RESOLVED = LETTERS.resolved.charCodeAt(0);

/** Of a system's runs on some neighbouring instances. */
function shareResolved({ outcomes }: Row, start: number, end = start + 1): number {
  let resolved = 0;
  for (const letters of outcomes)
    for (let at = start; at < end; at++) resolved += Number(letters.charCodeAt(at) === RESOLVED);
  return resolved / (outcomes.length * (end - start));
}

export function describeCell(row: Row, column: number): string {
  const runs = row.outcomes.length;
  if (runs === 1) return stateInWords(stateAt(row.outcomes[0] ?? "", column));
  return `resolved in ${Math.round(shareResolved(row, column) * runs)} of ${runs} runs`;
}

/** A square for each result, filled as far up as it was resolved. */
function drawCells({ rows, columns }: Matrix, canvas: Canvas, cell: number, letters: number): Drawing {
  const { palette } = canvas;
  const { left, y, blocks, height, labels } = layRows(rows, canvas, Math.max(cell, 18), leaningRoom(letters).up);
  const side = round(cell - 4);
  const headers = blocks.flatMap(({ top }) =>
    columns.map(({ instance_id }, column) => {
      const title = instance_id.length > letters ? `…${instance_id.slice(1 - letters)}`.toWellFormed() : instance_id;
      return tipped(instance_id, undefined, [leaning(left + (column + 0.5) * cell, top - 6, title, palette.muted)]);
    }),
  );
  const cells = rows.flatMap((row, index) =>
    columns.map((instance, column) => {
      const x = round(left + column * cell + 2);
      const top = round(y(index) - side / 2);
      const share = shareResolved(row, column);
      const isEarly = predates(instance, row.training_cutoff);
      const tip = `${row.name} on ${instance.instance_id}: ${describeCell(row, column)}`;
      const href = canvas.cellUrl?.(row.name, instance.instance_id, row.prediction_ids[column] ?? 0);
      const square = { x, y: top, width: side, height: side, rx: 2 };
      const filled = { ...square, y: round(top + side * (1 - share)), height: round(side * share) };
      return tipped(tip + (isEarly ? ", before its training cutoff" : ""), href, [
        s("rect", { ...square, fill: palette.panel, stroke: palette.muted, strokeOpacity: 0.6 }),
        share > 0 ? s("rect", { ...filled, fill: palette.accent }) : null,
        isEarly
          ? s("circle", { cx: x + side / 2, cy: y(index), r: 3, fill: palette.panel, stroke: palette.ink })
          : null,
      ]);
    }),
  );
  const key = [
    "A filled square is resolved.",
    rows.some((row) => row.outcomes.length > 1) && "A partly filled one is resolved in some runs.",
    rows.some((row) => row.training_cutoff) && "A ring marks a bug from before the model's training cutoff.",
  ];
  return { height, shapes: [...labels, ...headers, ...cells], key: key.filter(Boolean).join(" ") };
}

/** Stripes of one or more instances, as one path for each shade, which a browser can draw by the thousand. */
function drawStripes({ rows, columns }: Matrix, canvas: Canvas): Drawing {
  const { width, palette } = canvas;
  const rowHeight = rows.length > 12 ? 16 : 28;
  const { left, y, blocks, height, labels } = layRows(rows, canvas, rowHeight, 22);
  const perStripe = Math.ceil(columns.length / Math.floor((width - left) / NARROWEST_STRIPE));
  const x = (column: number): number => Math.round(left + (column / columns.length) * (width - left));

  const paths = new Array<string>(SHADES + 1).fill("");
  for (const [index, row] of rows.entries()) {
    let from = 0;
    let shade = -1;
    const close = (end: number): void => {
      const length = x(end) - x(from);
      if (shade >= 0) paths[shade] += `M${x(from)} ${y(index)}h${length}`;
      from = end;
    };
    for (let start = 0; start < columns.length; start += perStripe) {
      const next = Math.round(shareResolved(row, start, Math.min(start + perStripe, columns.length)) * SHADES);
      if (next !== shade) close(start);
      shade = next;
    }
    close(columns.length);
  }
  const stripes = paths.map((d, shade): Shape => {
    const strokeOpacity = Math.max(shade / SHADES, 0.06);
    return d ? s("path", { d, stroke: palette.accent, strokeWidth: rowHeight - 2, strokeOpacity }) : null;
  });
  const ends = blocks.flatMap(({ top }) => [
    text(left, top - 10, clipTo("Most resolved", (width - left) / 2), palette.muted),
    text(width, top - 10, clipTo("Least resolved", (width - left) / 2), palette.muted, { textAnchor: "end" }),
  ]);
  return {
    height,
    shapes: [...labels, ...ends, ...stripes],
    key: `A stripe is ${plural(perStripe, "instance")}, and the stronger its shade, the more was resolved.`,
  };
}

export function drawMatrix(figure: Matrix, canvas: Canvas): Drawing {
  const { rows, columns } = figure;
  const longest = columns.reduce((most, { instance_id }) => Math.max(most, instance_id.length), 0);
  const letters = Math.min(longest, Math.floor(canvas.width / 3.5 / LETTER), 26);
  const room = canvas.width - nameWidth(rows, canvas.width) - leaningRoom(letters).across;
  const cell = Math.min(Math.floor(room / columns.length), rows.length > 12 ? 20 : 32);
  const fits = cell >= NARROWEST_CELL && rows.length * columns.length <= MOST_CELLS;
  return fits ? drawCells(figure, canvas, cell, letters) : drawStripes(figure, canvas);
}
