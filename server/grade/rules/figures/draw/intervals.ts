import { percent } from "../../../../engine/base";
import { intervalOf } from "../../board/words";
import type { Figure } from "../data";
import { type Canvas, type Drawing, layRows, line, marker, rateTick, scale, text, ticksUpTo, tipped } from "./pen";

export function drawIntervals({ rows }: Figure<"intervals">, canvas: Canvas): Drawing {
  const { width, palette } = canvas;
  const { left, y, blocks, height, labels } = layRows(rows, canvas, rows.length > 12 ? 20 : 32, 26);
  const lowest = Math.min(...rows.map((row) => row.ci_low));
  const highest = Math.max(...rows.map((row) => row.ci_high));
  const ticks = ticksUpTo(highest, width < 500 ? 4 : 5).filter((_tick, at, all) => (all[at + 1] ?? 1) > lowest);
  const x = scale(ticks[0] ?? 0, ticks.at(-1) ?? 1, left + 8, width - 62);

  const grid = blocks.flatMap(({ top, bottom }) =>
    ticks.flatMap((tick, at) => [
      line([x(tick), top], [x(tick), bottom], palette.line),
      width < 500 && at % 2 === 1
        ? null
        : text(x(tick), top - 10, rateTick(tick), palette.muted, { textAnchor: "middle" }),
    ]),
  );
  const marks = rows.map((row, index) => {
    const colour = row.control ? palette.muted : palette.accent;
    const at = y(index);
    const tip = `${row.name}: ${percent(row.rate)} (${intervalOf(row)})${row.rank && `, rank ${row.rank}`}`;
    return tipped(tip, canvas.systemUrl?.(row.name), [
      line([x(row.ci_low), at], [x(row.ci_high), at], colour, { strokeWidth: row.control ? 1.25 : 2 }),
      ...[row.ci_low, row.ci_high].map((end) => line([x(end), at - 4], [x(end), at + 4], colour)),
      marker(
        [x(row.rate), at],
        row.control ? "diamond" : rows.length > 12 ? "dot" : "circle",
        colour,
        row.control ? palette.panel : colour,
      ),
      text(width - 4, at, percent(row.rate), palette.ink, { textAnchor: "end" }),
    ]);
  });
  const controls = rows.some((row) => row.control) ? " Hollow diamonds are the controls." : "";
  return {
    height,
    shapes: [...labels, ...grid, ...marks],
    key: `Two intervals can overlap while the paired test still tells their systems apart.${controls}`,
  };
}
