import { z } from "zod";
import { parseInput } from "../../engine/base";
import { authorise, type Context } from "../../platform";
import { type BoardInstance, predates } from "../rules/board/board";
import { cellsOf } from "../rules/board/cells";
import { breakdownOf, countSolvers, resolvedBy, scoresOf } from "../rules/board/scores";
import type { Standing } from "../rules/board/standings";
import type { SystemView } from "../views/boards";
import { keptStandingsOf } from "./kept-standings";
import { boardRequestSchema, describeSliced, findEntry, loadBoard, requirePlaces } from "./load";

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
    runs: entry.runs.map((run) => {
      const { id, created_at, carried_from, source, discrepancies } = run;
      const resolved = resolvedBy(scoresOf({ ...entry, runs: [run] }, places));
      return { id, created_at, carried_from, source, discrepancies, resolved };
    }),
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
