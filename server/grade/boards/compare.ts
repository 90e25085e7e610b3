import { z } from "zod";
import { parseInput, pick } from "../../engine/base";
import { textDiff } from "../../engine/patch";
import { authorise, type Context } from "../../platform";
import type { BoardInstance, Entry } from "../rules/board/board";
import { cellsOf } from "../rules/board/cells";
import { comparePair, gapOf, leadsOf } from "../rules/board/comparison";
import { type Rate, ratesOf, scoresOf } from "../rules/board/scores";
import { meanOf } from "../rules/board/standings";
import type { ComparisonView } from "../views/boards";
import { boardRequestSchema, findEntry, loadBoard, requirePlaces } from "./load";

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
