import { s } from "hastscript";
import { percent, plural } from "../../../../engine/base";
import type { Figure } from "../data";
import {
  type Canvas,
  clipTo,
  type Drawing,
  line,
  marker,
  type Outline,
  type Point,
  pathThrough,
  rateAxis,
  scale,
  text,
  tipped,
} from "./pen";

/** Lines differ in marker and in dashes, so that none is told by its colour. */
const STYLES: readonly { outline: Outline; dashes?: string; colour: "accent" | "ink" }[] = [
  { outline: "circle", colour: "accent" },
  { outline: "square", dashes: "7 4", colour: "ink" },
  { outline: "triangle", dashes: "2 3", colour: "accent" },
  { outline: "diamond", dashes: "9 3 2 3", colour: "ink" },
  { outline: "wedge", dashes: "1 5", colour: "ink" },
];
const PLOT_HEIGHT = 300;
const LEGEND_ROW = 20;

export function drawTime({ rows, columns }: Figure<"time">, canvas: Canvas): Drawing {
  const { width, palette, highlight } = canvas;
  const chosen = rows.toSorted((a, b) => Number(b.name === highlight) - Number(a.name === highlight));
  const shown = chosen.slice(0, STYLES.length);
  const rest = chosen.slice(STYLES.length);
  const perRow = Math.max(1, Math.floor(width / 260));
  const top = Math.ceil(shown.length / perRow) * LEGEND_ROW + 22;
  const box = { left: 46, right: width - 8, top, bottom: top + PLOT_HEIGHT };
  const { y, shapes: grid } = rateAxis(Math.max(...rows.flatMap(({ rates }) => rates)), box, palette);
  const x = scale((columns[0]?.step ?? 0) - 0.5, (columns.at(-1)?.step ?? 0) + 0.5, box.left, box.right);
  const along = (rateAt: (column: number) => number): Point[] =>
    columns.map(({ step }, column) => [x(step), y(rateAt(column))]);

  const extreme = (pick: typeof Math.min): Point[] =>
    along((column) => pick(...rest.map(({ rates }) => rates[column] ?? 0)));
  const band = pathThrough([...extreme(Math.max), ...extreme(Math.min).reverse()]);

  let labelled = Number.NEGATIVE_INFINITY;
  const axis = columns.flatMap(({ step, label, instances }) => {
    if (x(step) - labelled < 58) return [];
    labelled = x(step);
    return [label, `n = ${instances}`].map((words, row) =>
      text(x(step), box.bottom + 16 + row * 15, words, palette.muted, { textAnchor: "middle" }),
    );
  });

  const lines = STYLES.flatMap(({ outline, dashes, colour }, index) => {
    const row = shown[index];
    if (!row) return [];
    const { name, rates, training_cutoff } = row;
    const stroke = { strokeWidth: 1.75, strokeDasharray: dashes, strokeLinecap: "round" };
    const points = along((column) => rates[column] ?? 0);
    const left = (index % perRow) * (width / perRow) + 8;
    const middle = Math.floor(index / perRow) * LEGEND_ROW + 12;
    const href = canvas.systemUrl?.(name);
    return [
      tipped(name, href, [
        line([left, middle], [left + 44, middle], palette[colour], stroke),
        marker([left + 22, middle], outline, palette[colour], palette[colour]),
        text(left + 52, middle, clipTo(name, width / perRow - 64), palette.ink),
      ]),
      s("path", { d: pathThrough(points), fill: "none", stroke: palette[colour], ...stroke }),
      ...columns.map(({ label, instances, first_day }, column) => {
        const isEarly = training_cutoff !== null && first_day <= training_cutoff;
        return tipped(`${name}, ${label}: ${percent(rates[column] ?? 0)} of ${instances}`, href, [
          marker(points[column] as Point, outline, palette[colour], isEarly ? palette.panel : palette[colour]),
        ]);
      }),
    ];
  });
  const key = [
    rest.length > 0 && `The band spans the ${plural(rest.length, "other system")}.`,
    shown.some((row) => row.training_cutoff) && "A hollow marker has bugs from before that model's training cutoff.",
    "A period with a small n says little.",
  ];
  const shade = { fill: palette.muted, stroke: palette.muted, strokeWidth: 3, opacity: 0.2 };
  return {
    height: box.bottom + 44,
    shapes: [...grid, rest.length > 0 ? s("path", { d: band, ...shade }) : null, ...axis, ...lines],
    key: key.filter(Boolean).join(" "),
  };
}
