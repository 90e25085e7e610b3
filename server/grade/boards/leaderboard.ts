import { parseInput, pick } from "../../engine/base";
import { authorise, type Context } from "../../platform";
import { placesIn } from "../rules/board/slices";
import type { LeaderboardView } from "../views/boards";
import { keptStandingsOf } from "./kept-standings";
import { boardRequestSchema, describeSliced, loadBoard } from "./load";

export function getLeaderboard(context: Context, input: unknown): LeaderboardView {
  authorise(context, "public");
  const request = parseInput(boardRequestSchema, input);
  const board = loadBoard(context, request);
  const places = placesIn(board.instances, request);
  return {
    ...describeSliced(board, request, places),
    ...keptStandingsOf(board, places),
    ...pick(board, "unranked", "one_split_only", "private_entries", "notes"),
  };
}
