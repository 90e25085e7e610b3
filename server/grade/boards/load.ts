import { sql } from "drizzle-orm";
import { z } from "zod";
import { reportedBoards } from "../../../db/schema";
import { listSome, orRefusal, Refusal } from "../../engine/base";
import { authorise, type Context } from "../../platform";
import { findRelease, findReportedBoard, listReleases } from "../../release";
import type { Board, Entry } from "../rules/board/board";
import { boardOfLayout } from "../rules/board/reported";
import { countFacets, describeSlice, placesIn, sliceSchema } from "../rules/board/slices";
import type { BoardSummary, Sliced } from "../views/boards";
import { gradedBoard, type LoadedBoard } from "./graded";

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

export function requirePlaces(board: Board, request: BoardRequest): number[] {
  const places = placesIn(board.instances, request);
  if (places.length === 0) throw new Refusal("not_found", `No instance is in ${describeSlice(board.name, request)}.`);
  return places;
}

export function findEntry({ name: boardName, entries, unranked }: LoadedBoard, name: string): Entry {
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
