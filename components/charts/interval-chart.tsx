"use client";

import type { ReactNode } from "react";
import { CartesianGrid, ErrorBar, ResponsiveContainer, Scatter, ScatterChart, Tooltip, XAxis, YAxis } from "recharts";
import { clip, percent } from "@/server/domain/text";

export interface IntervalPoint {
  name: string;
  rate: number;
  low: number;
  high: number;
  /** Drawn hollow and grey, so that it differs in shape as well as in colour. */
  isReference: boolean;
}

const ROW_HEIGHT = 36;
const AXIS_HEIGHT = 44;
const TICK = { fill: "var(--color-muted)", fontSize: 12 };

function Tip({ point }: { point?: IntervalPoint }): ReactNode {
  return (
    point && (
      <div className="rounded-md border bg-panel px-2.5 py-1.5 text-xs shadow-md">
        <p className="font-medium">{point.name}</p>
        <p className="text-muted tabular-nums">
          {percent(point.rate)} ({percent(point.low)} to {percent(point.high)})
        </p>
      </div>
    )
  );
}

/** A rate and its interval for each name, top to bottom, on a fixed scale from 0 to 100%. */
export function IntervalChart({
  points,
  label,
  onSelect,
}: {
  points: readonly IntervalPoint[];
  label: string;
  onSelect(index: number): void;
}): ReactNode {
  const rows = points.map((point, row) => ({
    ...point,
    row,
    spread: [point.rate - point.low, point.high - point.rate],
  }));
  return (
    <figure aria-label={label} className="px-2 pt-2">
      <ResponsiveContainer width="100%" height={points.length * ROW_HEIGHT + AXIS_HEIGHT}>
        <ScatterChart margin={{ top: 4, right: 24, bottom: 4, left: 4 }} accessibilityLayer={false}>
          <CartesianGrid horizontal={false} syncWithTicks stroke="var(--color-line)" />
          <XAxis
            type="number"
            dataKey="rate"
            domain={[0, 1]}
            ticks={[0, 0.25, 0.5, 0.75, 1]}
            tickFormatter={(rate: number) => `${rate * 100}%`}
            padding={{ left: 10 }}
            tick={TICK}
            tickLine={false}
            axisLine={false}
          />
          <YAxis
            type="number"
            dataKey="row"
            reversed
            domain={[-0.5, points.length - 0.5]}
            ticks={rows.map(({ row }) => row)}
            interval={0}
            // Spaces that don't break keep a name on one line.
            tickFormatter={(row: number) => clip(points[row]?.name ?? "", 22).replaceAll(" ", "\u00a0")}
            width="auto"
            tick={{ ...TICK, fill: "var(--color-ink)" }}
            tickLine={false}
            axisLine={false}
          />
          <Tooltip
            cursor={false}
            isAnimationActive={false}
            content={({ payload }) => <Tip point={payload?.[0]?.payload} />}
          />
          {[false, true].map((isReference) => {
            const colour = isReference ? "var(--color-muted)" : "var(--color-accent)";
            return (
              <Scatter
                key={colour}
                data={rows.filter((row) => row.isReference === isReference)}
                shape={isReference ? "diamond" : "circle"}
                fill={isReference ? "var(--color-panel)" : colour}
                stroke={colour}
                strokeWidth={2}
                isAnimationActive={false}
                className="cursor-pointer"
                onClick={({ payload }) => onSelect(payload.row)}
              >
                <ErrorBar
                  dataKey="spread"
                  direction="x"
                  width={4}
                  stroke={colour}
                  strokeWidth={isReference ? 1.25 : 2}
                  isAnimationActive={false}
                  zIndex={300}
                />
              </Scatter>
            );
          })}
        </ScatterChart>
      </ResponsiveContainer>
    </figure>
  );
}
