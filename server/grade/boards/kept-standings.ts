import { LRUCache } from "lru-cache";
import { sha256 } from "../../engine/base";
import type { Board, BoardInstance } from "../rules/board/board";
import { standingsOf } from "../rules/board/standings";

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
export function keptStandingsOf(board: Board, places: readonly number[]): Standings {
  if (board.kind !== "release") return standingsOf(board, places);
  const slices = kept.get(board.instances) ?? new LRUCache<string, Standings>({ max: SLICES_KEPT });
  kept.set(board.instances, slices);
  const key = keyOf(board, places);
  const standings = slices.get(key) ?? standingsOf(board, places);
  slices.set(key, standings);
  return standings;
}
