import { s } from "hastscript";
import { percent, plural } from "../../../../engine/base";
import { MEASURE_LOOKS } from "../../board/words";
import type { Figure } from "../data";
import {
  type Box,
  type Canvas,
  clipTo,
  type Drawing,
  LETTER,
  line,
  marker,
  type Point,
  pathThrough,
  rateAxis,
  scale,
  text,
  ticksUpTo,
  tipped,
} from "./pen";

const HEIGHT = 420;
/** With less width than this for each system, only the front is named. */
const ROOM_TO_NAME = 36;
const { format } = MEASURE_LOOKS.cost_usd;

interface CostAxis {
  ticks: number[];
  x(cost: number): number;
  isLogarithmic: boolean;
}

/** Logarithmic where costs span more than tenfold. A cost of nothing then has a place of its own, at the left. */
function costAxis(costs: readonly number[], { left, right }: Box, mostTicks: number): CostAxis {
  const paid = costs.filter((cost) => cost > 0);
  const least = Math.min(...paid);
  const most = Math.max(0, ...paid);
  if (!(most > least * 10)) {
    const ticks = ticksUpTo(most, mostTicks - 1);
    return { ticks, x: scale(0, ticks.at(-1) ?? 1, left + 8, right), isLogarithmic: false };
  }
  const low = Math.log10(least) - 0.1;
  const high = Math.log10(most) + 0.1;
  const hasFree = paid.length < costs.length;
  const place = scale(low, high, left + (hasFree ? 56 : 0), right);
  const decades = Array.from({ length: Math.ceil(high - low) + 1 }, (_unused, index) => Math.floor(low) + index);
  const ticksAt = (factors: number[]): number[] =>
    decades
      .flatMap((decade) => factors.map((factor) => factor * 10 ** decade))
      .filter((tick) => Math.log10(tick) >= low && Math.log10(tick) <= high);
  const ticks = [ticksAt([1, 2, 5]), ticksAt([1, 3])].find(({ length }) => length <= mostTicks) ?? ticksAt([1]);
  const x = (cost: number): number => (cost > 0 ? place(Math.log10(cost)) : left + 8);
  return { ticks: hasFree ? [0, ...ticks] : ticks, x, isLogarithmic: true };
}

const overlaps = (a: Box, b: Box): boolean =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** Finds each label a free place beside its point, or none. */
function labelPlacer(points: readonly Point[], frame: Box): (at: Point, label: string) => Box | undefined {
  const taken = points.map(([x, y]): Box => ({ left: x - 5, right: x + 5, top: y - 5, bottom: y + 5 }));
  return ([x, y], label) => {
    const width = label.length * LETTER;
    const starts: Point[] = [-13, 0, 13].flatMap((down): Point[] => [
      [x - width - 7, y + down],
      [x + 8, y + down],
      [x - width / 2, y + down],
    ]);
    const free = starts
      .map(([left, middle]): Box => ({ left, right: left + width, top: middle - 7, bottom: middle + 7 }))
      .filter((box) => box.left >= frame.left && box.right <= frame.right && box.bottom <= frame.bottom)
      .find((box) => !taken.some((other) => overlaps(box, other)));
    if (free) taken.push(free);
    return free;
  };
}

export function drawCost({ rows, without_cost }: Figure<"cost">, canvas: Canvas): Drawing {
  const { width, palette, highlight } = canvas;
  const box = { left: 46, right: width - 22, top: 22, bottom: HEIGHT - 48 };
  const { y, shapes: grid } = rateAxis(Math.max(...rows.map(({ rate }) => rate)), box, palette);
  const costs = rows.map((row) => row.cost_usd);
  const { x, ticks, isLogarithmic } = costAxis(costs, box, Math.floor(width / 80));
  const points = rows.map((row) => ({ ...row, at: [x(row.cost_usd), y(row.rate)] as const }));

  const front = points.filter((point) => point.on_front).sort((a, b) => a.cost_usd - b.cost_usd);
  const stairs = front.flatMap(({ at }, index): Point[] => [at, [front[index + 1]?.at[0] ?? box.right, at[1]]]);
  const place = labelPlacer(
    points.map(({ at }) => at),
    { ...box, right: width },
  );
  const others = rows.length * ROOM_TO_NAME > width ? [] : points;
  const named = new Set([...points.filter(({ name }) => name === highlight), ...front.toReversed(), ...others]);
  const labels = [...named].map(({ name, at, on_front }) => {
    const label = clipTo(name, Math.min(width / 3, 190));
    const free = place(at, label);
    if (!free) return null;
    // The estimate of its width is generous, so it is held to the side of its point.
    const textAnchor = free.right < at[0] ? "end" : free.left > at[0] ? "start" : "middle";
    const anchor = { end: free.right, start: free.left, middle: at[0] }[textAnchor];
    const isBold = on_front || name === highlight;
    return text(anchor, free.top + 7, label, isBold ? palette.ink : palette.muted, {
      textAnchor,
      fontWeight: isBold ? 600 : undefined,
      fontSize: 11,
      stroke: palette.panel,
      strokeWidth: 3,
      paintOrder: "stroke",
    });
  });
  const marks = points.map(({ name, at, rate, cost_usd, on_front }) =>
    tipped(`${name}: ${percent(rate)} at ${format(cost_usd)}`, canvas.systemUrl?.(name), [
      name === highlight ? s("circle", { cx: at[0], cy: at[1], r: 9, fill: "none", stroke: palette.ink }) : null,
      on_front
        ? marker(at, "diamond", palette.accent, palette.accent)
        : marker(at, "circle", palette.muted, palette.panel),
    ]),
  );
  const axisTitle = `Mean cost of an instance${isLogarithmic ? " (logarithmic)" : ""}`;
  return {
    height: HEIGHT,
    shapes: [
      ...grid,
      ...ticks.flatMap((tick) => [
        line([x(tick), box.top], [x(tick), box.bottom], palette.line),
        text(x(tick), box.bottom + 14, format(tick), palette.muted, { textAnchor: "middle" }),
      ]),
      text((box.left + box.right) / 2, HEIGHT - 12, axisTitle, palette.muted, { textAnchor: "middle" }),
      s("path", { d: pathThrough(stairs), fill: "none", stroke: palette.accent, strokeDasharray: "4 3" }),
      ...marks,
      ...labels,
    ],
    key:
      "Filled diamonds are the Pareto front: no system is both cheaper and better, as measured." +
      (without_cost > 0 ? ` Left out: ${plural(without_cost, "system")} with no cost.` : ""),
  };
}
