import type { ReactNode } from "react";
import { CartesianGrid, ErrorBar, ReferenceLine, Scatter, ScatterChart, XAxis, YAxis } from "recharts";
import { clip, percent, plural } from "@/server/engine/base";
import type { CurrentView, PointView } from "@/server/lab";

const HEIGHT = 270;
const AXIS_WIDTH = 48;
const NARROWEST = 120;
const TICK = { fill: "var(--color-muted)" };

type Placed = PointView & { place: number; name: string; margins: [number, number] };

function Point({ cx = 0, cy = 0, payload }: { cx?: number; cy?: number; payload?: Placed }): ReactNode {
  if (!payload) return null;
  const { name, release, rate, instances, promoted_here, run_id, experiment_id } = payload;
  const label = `${name}, on ${release}: ${percent(rate)} of ${plural(instances, "instance")}`;
  return (
    <a href={run_id ? `/agents/runs/${run_id}` : `/agents/experiments/${experiment_id}`} aria-label={label}>
      <title>{label}</title>
      <circle
        cx={cx}
        cy={cy}
        r={5}
        strokeWidth={2}
        className={promoted_here ? "fill-panel stroke-accent" : "fill-accent stroke-accent"}
      />
      <text x={cx + 10} y={cy - 7} className="fill-ink font-medium">
        {percent(rate)}
      </text>
    </a>
  );
}

/** Points are joined only within a release, as another release has other instances. */
export function RateChart({ points, promotions }: Pick<CurrentView, "points" | "promotions">): ReactNode {
  const placed = points.map(
    (point, place): Placed => ({
      ...point,
      place,
      name: promotions.find(({ id }) => id === point.promotion)?.name ?? "As defined",
      margins: [point.rate - point.ci_low, point.ci_high - point.rate],
    }),
  );
  const firsts = placed.filter(({ release, place }) => placed[place - 1]?.release !== release);
  const tickAt = (place: number): string =>
    clip(`${placed[place]?.promoted_here ? "↑ " : ""}${placed[place]?.name}`, 18);
  return (
    <div className="overflow-x-auto p-4 text-xs">
      <ScatterChart
        responsive
        title="Resolve rate across releases and promotions"
        accessibilityLayer={false}
        style={{ height: HEIGHT, minWidth: AXIS_WIDTH + placed.length * NARROWEST }}
        margin={{ top: 24 }}
      >
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis
          type="number"
          dataKey="place"
          domain={[-0.5, placed.length - 0.5]}
          ticks={placed.map(({ place }) => place)}
          tickFormatter={tickAt}
          interval={0}
          tick={TICK}
          tickLine={false}
          axisLine={false}
          tickMargin={10}
        />
        <YAxis
          type="number"
          dataKey="rate"
          domain={[0, 1]}
          tickFormatter={(rate: number) => `${rate * 100}%`}
          width={AXIS_WIDTH}
          tick={TICK}
          tickLine={false}
          axisLine={false}
        />
        {firsts.map(({ release, place }) => (
          <ReferenceLine
            key={place}
            x={place - 0.5}
            stroke="var(--color-strong-line)"
            label={{ value: clip(release, 14), position: "insideBottomLeft", className: "fill-ink font-semibold" }}
          />
        ))}
        {firsts.map(({ place }, index) => (
          <Scatter
            key={place}
            data={placed.slice(place, firsts[index + 1]?.place)}
            line={{ stroke: "var(--color-accent)", strokeOpacity: 0.4 }}
            shape={<Point />}
            isAnimationActive={false}
          >
            <ErrorBar dataKey="margins" direction="y" width={0} strokeWidth={2} stroke="var(--color-accent)" />
          </Scatter>
        ))}
      </ScatterChart>
    </div>
  );
}
