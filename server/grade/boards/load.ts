import { sql } from "drizzle-orm";
import { z } from "zod";
import { releases, reportedBoards } from "../../../db/schema";
import { listSome, Refusal } from "../../engine/base";
import { authorise, type Context } from "../../platform";
import { findRelease, findReportedBoard, sizeOfRelease } from "../../release";
import type { Board, Entry } from "../rules/board/board";
import { countFacets, describeSlice, placesIn, sliceSchema } from "../rules/board/slices";
import type { BoardSummary, Sliced } from "../views/boards";
import { gradedBoard, type LoadedBoard } from "./graded";
import { readReportedBoard } from "./reported";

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
  const { db } = context;
  const graded = db.select({ name: releases.name, created_at: releases.created_at }).from(releases);
  const reported = db.select().from(reportedBoards).orderBy(sql`rowid desc`).all();
  return [
    ...graded
      .orderBy(sql`rowid desc`)
      .all()
      .map(({ name, created_at }) => {
        const { train, test } = sizeOfRelease(context, name);
        return { name, instances: train + test, created_at, kind: "release" as const };
      }),
    ...reported.map(({ name, instances, created_at }) => ({ name, instances, created_at, kind: "reported" as const })),
  ];
}

export function loadBoard(context: Context, request: BoardRequest): LoadedBoard {
  const reported = findReportedBoard(context, request.name);
  if (reported && request.split) throw new Refusal("bad_input", `${reported.name} is reported, and has no splits.`);
  if (reported)
    return { ...readReportedBoard(context, reported), unranked: [], one_split_only: [], private_entries: [] };
  try {
    findRelease(context, request.name);
  } catch (error) {
    const others = listBoards(context).flatMap(({ name, kind }) => (kind === "reported" ? name : []));
    if (!(error instanceof Refusal) || others.length === 0) throw error;
    throw new Refusal("not_found", `${error.message} The boards of reported results are ${listSome(others, 8)}.`);
  }
  return gradedBoard(context, request.name, request.split, request.private);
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
