import type { reportedBoards } from "../../../db/schema";
import type { Context } from "../../platform";
import type { Board } from "../rules/board/board";
import { boardOfLayout } from "../rules/board/reported";

export type ReportedBoard = typeof reportedBoards.$inferSelect;

export function readReportedBoard(
  { blobs }: Context,
  { name, layout_blob }: ReportedBoard,
): Board & { notes: string[] } {
  return boardOfLayout(name, JSON.parse(blobs.readText(layout_blob)));
}
