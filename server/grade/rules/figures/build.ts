import { groupBy, plural } from "../../../engine/base";
import { rankLabel } from "../../../platform/rules";
import { type Board, type BoardInstance, type Entry, LETTERS } from "../board/board";
import { bestFirst, rateOn } from "../board/scores";
import { describeSlice, groupsOf, placesIn, type Slice, UNKNOWN } from "../board/slices";
import { meanOf, type Standing, standingsOf } from "../board/standings";
import { FIGURE_TITLES, type Figure, type FigureKind } from "./data";

const MOST_COLUMNS = 12;
const MOST_LINKED_CELLS = 20_000;

interface Source {
  board: Board;
  places: number[];
  /** Best first, without the controls. */
  systems: Entry[];
}

type Body<Kind extends FigureKind> = Omit<Figure<Kind>, "title" | "scope" | "obstacle"> & {
  title?: string;
  obstacle?: string | false;
};

type AnyBody = { [Kind in FigureKind]: Body<Kind> }[FigureKind];

/** No other is as cheap and as good, and better in one of the two. */
function isOnFront<Point extends { rate: number; cost_usd: number }>(point: Point, all: Point[]): boolean {
  const beats = ({ rate, cost_usd }: Point): boolean =>
    rate >= point.rate && cost_usd <= point.cost_usd && (rate > point.rate || cost_usd < point.cost_usd);
  return !all.some(beats);
}

function cost({ systems, places }: Source): Body<"cost"> {
  const priced = systems.flatMap((entry) => {
    const mean = meanOf(entry, places, "cost_usd");
    return mean ? { name: entry.name, rate: rateOn(entry, places), cost_usd: mean.mean, partial: mean.partial } : [];
  });
  return {
    kind: "cost",
    rows: priced.map((point) => ({ ...point, on_front: isOnFront(point, priced) })),
    without_cost: systems.length - priced.length,
    obstacle: priced.length === 0 && "No system gave its cost on these instances.",
  };
}

const monthOf = (day: string): number => Number(day.slice(0, 4)) * 12 + Number(day.slice(5, 7)) - 1;

function periodLabel(firstMonth: number, months: number): string {
  const year = Math.floor(firstMonth / 12);
  const month = firstMonth % 12;
  if (months === 1) return `${year}-${String(month + 1).padStart(2, "0")}`;
  return months === 3 ? `${year} Q${month / 3 + 1}` : String(year);
}

function time({ board, systems, places }: Source): Body<"time"> {
  const dated = places
    .flatMap((place) => {
      const day = board.instances[place]?.fixed_on;
      return day ? { place, day } : [];
    })
    .sort((a, b) => a.day.localeCompare(b.day));
  const span = monthOf(dated.at(-1)?.day ?? "") - monthOf(dated[0]?.day ?? "");
  const months = [1, 3].find((length) => span < length * MOST_COLUMNS) ?? 12;
  const periods = [...groupBy(dated, ({ day }) => String(Math.floor(monthOf(day) / months)))];
  const groups = periods.map(([, members]) => members.map(({ place }) => place));
  return {
    kind: "time",
    columns: periods.map(([step, members]) => ({
      label: periodLabel(Number(step) * months, months),
      instances: members.length,
      step: Number(step),
      first_day: members[0]?.day ?? "",
    })),
    rows: systems.map((entry) => ({
      name: entry.name,
      training_cutoff: entry.training_cutoff,
      rates: groups.map((group) => rateOn(entry, group)),
    })),
    obstacle: dated.length === 0 && "These instances came with no dates.",
  };
}

/** By repository where no component is known, as on most reported boards. */
function components({ board, systems, places }: Source): Body<"components"> {
  const byComponent = groupsOf(board.instances, places, "component");
  const isKnown = byComponent.some(({ value }) => value !== UNKNOWN);
  const all = isKnown ? byComponent : groupsOf(board.instances, places, "repo");
  const rest = all.length > MOST_COLUMNS ? all.splice(MOST_COLUMNS - 1) : [];
  const others = { label: `${rest.length} others`, places: rest.flatMap((group) => group.places) };
  const groups = rest.length > 0 ? [...all, others] : all;
  return {
    kind: "components",
    title: isKnown ? undefined : "Resolve rate by repository",
    columns: groups.map(({ label, places: members }) => ({ label, instances: members.length })),
    rows: systems.map((entry) => ({ name: entry.name, rates: groups.map((group) => rateOn(entry, group.places)) })),
  };
}

/** The most resolved instances come first, so that what sets a system apart stands out from the slope. */
function matrix({ board, systems, places }: Source): Body<"matrix"> {
  const runs = systems.flatMap((entry) => entry.runs.map(({ sheet }) => sheet.outcomes));
  const solvers = (place: number): number => runs.filter((outcomes) => outcomes[place] === LETTERS.resolved).length;
  const order = places
    .map((place) => ({ place, solvers: solvers(place) }))
    .sort((a, b) => b.solvers - a.solvers)
    .map(({ place }) => place);
  const isSmall = systems.length * places.length <= MOST_LINKED_CELLS;
  return {
    kind: "matrix",
    columns: order.map((place) => {
      const { instance_id, fixed_on } = board.instances[place] as BoardInstance;
      return { instance_id, fixed_on };
    }),
    rows: systems.map(({ name, training_cutoff, runs: own }) => ({
      name,
      training_cutoff,
      outcomes: own.map(({ sheet }) => order.map((place) => sheet.outcomes[place]).join("")),
      prediction_ids: isSmall && own.length === 1 ? order.map((at) => own[0]?.sheet.prediction_ids[at] ?? 0) : [],
    })),
  };
}

function finish(board: Pick<Board, "name" | "kind">, slice: Slice, total: number, body: AnyBody): Figure {
  const origin = board.kind === "reported" ? ". Reported, and not graded here" : "";
  return {
    ...body,
    title: body.title ?? FIGURE_TITLES[body.kind],
    scope: `${describeSlice(board.name, slice)}: ${plural(total, "instance")}${origin}`,
    obstacle: body.obstacle || (body.rows.length === 0 ? "No system is ranked on these instances." : null),
  };
}

/** From standings alone, so that a page which has them needn't have them worked out again. */
export function intervalsFigure(
  board: Pick<Board, "name" | "kind">,
  slice: Slice,
  instances: number,
  standings: readonly Standing[],
): Figure {
  const rows = standings.map((standing) => {
    const { name, resolved, total, rate, ci_low, ci_high, control } = standing;
    return { name, resolved, total, rate, ci_low, ci_high, rank: rankLabel(standing), control: control !== null };
  });
  return finish(board, slice, instances, { kind: "intervals", rows });
}

export function buildFigure(board: Board, slice: Slice, kind: FigureKind): Figure {
  const places = placesIn(board.instances, slice);
  if (kind === "intervals") return intervalsFigure(board, slice, places.length, standingsOf(board, places).entries);
  const ranked = places.length > 0 ? bestFirst(board.entries, places) : [];
  const systems = ranked.flatMap(({ entry }) => (entry.control ? [] : entry));
  return finish(board, slice, places.length, { cost, time, components, matrix }[kind]({ board, places, systems }));
}
