import { changedLines } from "../checks/localisation/changed-lines";
import { type FileBody, nextLine } from "./hunks";

// Placing hunks and matching patterns take memory for each line.
export const HUGE_PATCH_LENGTH = 1_000_000;
const PIECE_LENGTH = 50_000;

/** A long text in parts that end with a line. */
export function* piecesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const end = nextLine(text, start + PIECE_LENGTH);
    yield text.slice(start, end);
    start = end;
  }
}

/** A file's text after these diffs to it, with LF. Where they can't be placed, it is only the lines that they show. */
export function patchedText(before: string | undefined, diffs: readonly FileBody[]): string {
  const isSmall = diffs.every(({ body }) => body.length <= HUGE_PATCH_LENGTH);
  const placed = isSmall && changedLines(before ? before.split(/\r?\n/) : [], diffs);
  if (placed) return placed.after.join("\n");
  const shown = (piece: string): string => piece.split(/(?<![^\n])(?:[-@\\][^\n]*\n|[+ ])/).join("");
  return diffs.flatMap(({ body }) => Array.from(piecesOf(body), shown)).join("");
}
