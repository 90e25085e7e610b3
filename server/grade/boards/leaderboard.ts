import { sql } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { reportedBoards } from "../../../db/schema";
import { listSome, orRefusal, parseInput, pick, Refusal, sha256 } from "../../engine/base";
import { textDiff } from "../../engine/patch";
import { authorise, type Context } from "../../platform";
import { findRelease, findReportedBoard, listReleases } from "../../release";
import { type Board, type BoardInstance, cellsOf, type Entry, predates } from "../rules/board/board";
import { boardOfLayout } from "../rules/board/reported";
import {
  breakdownOf,
  comparePair,
  countSolvers,
  gapOf,
  leadsOf,
  type Rate,
  ratesOf,
  resolvedBy,
  scoresOf,
} from "../rules/board/scores";
import { countFacets, describeSlice, FILTERS, placesIn, sliceSchema } from "../rules/board/slices";
import { meanOf, type Standing, standingsOf } from "../rules/board/standings";
import { figureCsv, figureSvg } from "../rules/figure-files";
import { buildFigure } from "../rules/figures/build";
import { type Figure, figureKindSchema } from "../rules/figures/data";
import type { BoardSummary, ComparisonView, LeaderboardView, Sliced, SystemView } from "../views/boards";
import { gradedBoard, type LoadedBoard } from "./graded";
import { hardeningMoves } from "./hardening-moves";

export const boardRequestSchema = sliceSchema.extend({
  name: z.string().describe("A release, or a board of reported results"),
  private: z
    .union([z.boolean(), z.stringbool()], "must be true or false")
    .optional()
    .describe("Also rank the private entries that you may see"),
});
export type BoardRequest = z.infer<typeof boardRequestSchema>;

/** The releases and then the reported boards, each newest first. */
export function listBoards(context: Context): BoardSummary[] {
  authorise(context, "public");
  const reported = context.db.select().from(reportedBoards).orderBy(sql`rowid desc`).all();
  const summariesOf = (kind: BoardSummary["kind"], boards: readonly Omit<BoardSummary, "kind">[]): BoardSummary[] =>
    boards.map(({ name, instances, created_at }) => ({ name, instances, created_at, kind }));
  return [...summariesOf("release", listReleases(context)), ...summariesOf("reported", reported)];
}

export function loadBoard(context: Context, request: BoardRequest): LoadedBoard {
  const reported = findReportedBoard(context, request.name);
  if (reported && request.split) throw new Refusal("bad_input", `${reported.name} is reported, and has no splits.`);
  if (reported) {
    const board = boardOfLayout(reported.name, JSON.parse(context.blobs.readText(reported.layout_blob)));
    return { ...board, unranked: [], one_split_only: [], private_entries: [] };
  }
  const missing = orRefusal(() => findRelease(context, request.name));
  if (!(missing instanceof Refusal)) return gradedBoard(context, request.name, request.split, request.private);
  const others = listBoards(context).flatMap(({ name, kind }) => (kind === "reported" ? name : []));
  if (others.length === 0) throw missing;
  throw new Refusal("not_found", `${missing.message} The boards of reported results are ${listSome(others, 8)}.`);
}

export function describeSliced(
  board: Omit<Board, "entries">,
  request: BoardRequest,
  places: readonly number[],
): Sliced {
  return {
    release: board.name,
    kind: board.kind,
    split: request.split ?? null,
    total: places.length,
    facets: countFacets(board.instances, request),
    has_dates: board.instances.some((instance) => instance.fixed_on !== null),
  };
}

function requirePlaces(board: Board, request: BoardRequest): number[] {
  const places = placesIn(board.instances, request);
  if (places.length === 0) throw new Refusal("not_found", `No instance is in ${describeSlice(board.name, request)}.`);
  return places;
}

function findEntry({ name: boardName, entries, unranked }: LoadedBoard, name: string): Entry {
  const entry =
    entries.find((each) => each.name === name) ??
    entries.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (entry) return entry;
  if (unranked.some((run) => run.name === name)) {
    throw new Refusal("not_found", `"${name}" has no rate on ${boardName} until all its patches have run.`);
  }
  const names = entries.map((each) => `"${each.name}"`);
  const hint = names.length > 0 ? ` It has ${listSome(names, 8)}.` : "";
  throw new Refusal("not_found", `${boardName} has no system "${name}".${hint}`);
}

type Standings = ReturnType<typeof standingsOf>;

const SLICES_KEPT = 8;

/** A release's instances are the same array for as long as they are current, so what is kept goes with them. */
const kept = new WeakMap<readonly BoardInstance[], LRUCache<string, Standings>>();

/** Of all else that standings are worked out from. A run's id stands for its sheet, which never changes. */
function keyOf({ entries }: Board, places: readonly number[]): string {
  const facts = entries.map(({ runs, may_manage: _mine, ...entry }) => ({
    ...entry,
    runs: runs.map(({ sheet: _sheet, verdicts, ...run }) => ({ ...run, verdicts: [...verdicts] })),
  }));
  return sha256(JSON.stringify([facts, places]));
}

/** Ranking compares every pair of systems, and most readers ask for the same board. Callers must not change the result. */
function keptStandingsOf(board: Board, places: readonly number[]): Standings {
  if (board.kind !== "release") return standingsOf(board, places);
  const slices = kept.get(board.instances) ?? new LRUCache<string, Standings>({ max: SLICES_KEPT });
  kept.set(board.instances, slices);
  const key = keyOf(board, places);
  const standings = slices.get(key) ?? standingsOf(board, places);
  slices.set(key, standings);
  return standings;
}

export function getLeaderboard(context: Context, input: unknown): LeaderboardView {
  authorise(context, "public");
  const request = parseInput(boardRequestSchema, input);
  const board = loadBoard(context, request);
  const places = placesIn(board.instances, request);
  return {
    ...describeSliced(board, request, places),
    ...keptStandingsOf(board, places),
    ...pick(board, "unranked", "one_split_only", "private_entries", "notes"),
    hardening: hardeningMoves(context, board, places),
  };
}

export const systemRequestSchema = boardRequestSchema.extend({ system: z.string() });

/** One entry: how it stands, where it fails, and what each run did on each instance. */
export function getSystem(context: Context, input: unknown): SystemView {
  authorise(context, "public");
  const request = parseInput(systemRequestSchema, input);
  const board = loadBoard(context, request);
  const entry = findEntry(board, request.system);
  const places = requirePlaces(board, request);
  const others = board.entries.filter((other) => other !== entry && !other.control);
  const solvers = countSolvers(others, places);
  return {
    ...describeSliced(board, request, places),
    standing: keptStandingsOf(board, places).entries.find(({ name }) => name === entry.name) as Standing,
    systems: others.length + Number(!entry.control),
    configuration: entry.configuration_blob && context.blobs.readText(entry.configuration_blob),
    may_manage: entry.may_manage,
    runs: entry.runs.map((run) => ({
      ...pick(run, "id", "train_id", "created_at", "carried_from", "source", "discrepancies"),
      resolved: resolvedBy(scoresOf({ ...entry, runs: [run] }, places)),
    })),
    breakdown: breakdownOf(board.instances, places, entry, others),
    instances: places.map((place, at) => {
      const instance = board.instances[place] as BoardInstance;
      return {
        instance_id: instance.instance_id,
        title: instance.title,
        predates_cutoff: predates(instance, entry.training_cutoff),
        solved_by_others: solvers[at] ?? 0,
        cells: cellsOf(entry, instance, place),
      };
    }),
  };
}

export const comparisonRequestSchema = boardRequestSchema.extend({ a: z.string(), b: z.string() });

function sideOf({ blobs }: Context, entry: Entry, places: readonly number[]): ComparisonView["a"] {
  const { configuration_blob, runs } = entry;
  return {
    ...pick(entry, "name", "agent", "model", "training_cutoff"),
    runs: runs.length,
    ...(ratesOf([scoresOf(entry, places)])[0] as Rate),
    configuration: configuration_blob && blobs.readText(configuration_blob),
    cost_usd: meanOf(entry, places, "cost_usd"),
    tokens: meanOf(entry, places, "tokens"),
    seconds: meanOf(entry, places, "seconds"),
  };
}

/** Two entries on the same instances. The test is two-sided and uncorrected. */
export function compareSystems(context: Context, input: unknown): ComparisonView {
  authorise(context, "public");
  const request = parseInput(comparisonRequestSchema, input);
  const board = loadBoard(context, request);
  const entryA = findEntry(board, request.a);
  const entryB = findEntry(board, request.b);
  const places = requirePlaces(board, request);
  const scoresA = scoresOf(entryA, places);
  const scoresB = scoresOf(entryB, places);
  const leads = leadsOf(scoresA, scoresB);
  const wonBy = (sign: number): ComparisonView["won_by_a"] =>
    places
      .filter((_place, at) => Math.sign(leads[at] ?? 0) === sign)
      .map((place) => {
        const instance = board.instances[place] as BoardInstance;
        const { instance_id, title } = instance;
        return { instance_id, title, a: cellsOf(entryA, instance, place), b: cellsOf(entryB, instance, place) };
      });
  const level = scoresA.counts.filter((_count, at) => leads[at] === 0);
  const a = sideOf(context, entryA, places);
  const b = sideOf(context, entryB, places);
  return {
    ...comparePair(scoresA, scoresB),
    corrected: false,
    ...gapOf(leads),
    release: board.name,
    kind: board.kind,
    total: places.length,
    a,
    b,
    both: level.filter((count) => count > 0).length,
    neither: level.filter((count) => count === 0).length,
    won_by_a: wonBy(1),
    won_by_b: wonBy(-1),
    configuration_diff:
      a.configuration && b.configuration && textDiff("configuration", a.configuration, b.configuration),
  };
}

export const figureRequestSchema = boardRequestSchema.extend({ figure: figureKindSchema });

export const figureFileSchema = figureRequestSchema.extend({
  format: z.enum(["csv", "svg"]).default("csv"),
  highlight: z.string().optional().describe("A system that is to stand out in the picture"),
});

export function getFigure(context: Context, input: unknown): Figure {
  authorise(context, "public");
  const request = parseInput(figureRequestSchema, input);
  return buildFigure(loadBoard(context, request), request, request.figure);
}

export function getFigureFile(context: Context, input: unknown): { name: string; type: string; text: string } {
  authorise(context, "public");
  const { format, highlight, ...request } = parseInput(figureFileSchema, input);
  const figure = getFigure(context, request);
  if (figure.obstacle) throw new Refusal("not_found", figure.obstacle);
  const slice = FILTERS.flatMap((filter) =>
    request[filter] ? `${filter}-${request[filter].replace(/[^\w.-]+/g, "+")}` : [],
  );
  const name = `${[request.name, request.split, slice.join("-").slice(0, 120), figure.kind].filter(Boolean).join("-")}.${format}`;
  return format === "csv"
    ? { name, type: "text/csv", text: figureCsv(figure) }
    : { name, type: "image/svg+xml", text: figureSvg(figure, highlight) };
}
