import { z } from "zod";
import { hasEveryWord, parseInput, Refusal, wordsIn } from "../../engine/base";
import { authorise, type Context, derived, isCurator } from "../../platform";
import type { Split } from "../../platform/rules";
import { findRelease, findReportedBoard, idsFor, withOpenErratum } from "../../release";
import { type Board, type BoardInstance, cellsOf, isFiltered, placesIn, predates } from "../rules";
import { bestFirst, countSolvers } from "../rules/board/scores";
import type { BenchView, Sliced, SolversView } from "../views/boards";
import { instancesOf, searchIndexOf } from "./graded";
import { type BoardRequest, boardRequestSchema, describeSliced, loadBoard } from "./leaderboard";

const PAGE = 50;

export const benchRequestSchema = boardRequestSchema.extend({
  q: z.string().max(200).optional().describe("Words that must all be in its id, title, repository or statement"),
  offset: z.coerce.number<number>().int().min(0).optional(),
});

export const solversRequestSchema = z.object({ name: z.string(), id: z.string() });

interface Cut {
  places: number[];
  sliced: Sliced;
}

function cutOf(board: Omit<Board, "entries">, request: BoardRequest): Cut {
  const places = placesIn(board.instances, request);
  return { places, sliced: describeSliced(board, request, places) };
}

/** A board with only what its browser shows of its systems. */
interface Bench extends Omit<Board, "entries"> {
  systems: number;
  /** By the instance's place. */
  solvers: number[];
  /** With no filter but the split, which is how it is mostly browsed and searched. */
  unfiltered: Cut;
}

function readBench(context: Context, request: BoardRequest): Bench {
  const { name, kind, instances, entries } = loadBoard(context, request);
  const systems = entries.filter((entry) => !entry.control);
  const solvers = countSolvers(systems, [...instances.keys()]);
  const unfiltered = cutOf({ name, kind, instances }, { name, split: request.split });
  return { name, kind, instances, systems: systems.length, solvers, unfiltered };
}

const publicBench = derived({
  build: (context, name: string, split: Split | undefined, _forCurator: boolean) => readBench(context, { name, split }),
  builtFrom: ["release", "size", "board"],
  most: 8,
});

function searchBench(context: Context, { name, kind, instances }: Bench, places: number[], typed: string): number[] {
  if (kind === "reported") {
    const matches = hasEveryWord(typed);
    return places.filter((place) => {
      const { instance_id, title, repo } = instances[place] as BoardInstance;
      return matches([instance_id, title, repo].join(" ").toLowerCase());
    });
  }
  return wordsIn(typed).reduce((left, word) => {
    const found = searchIndexOf(context, name)(word);
    return left.filter((place) => found.has(place));
  }, places);
}

/** A board's instances, with its make-up and how many systems solved each. */
export function browseBench(context: Context, input: unknown): BenchView {
  authorise(context, "public");
  const { q = "", offset = 0, ...request } = parseInput(benchRequestSchema, input);
  const bench =
    request.private || findReportedBoard(context, request.name)
      ? readBench(context, request)
      : publicBench(context, request.name, request.split, isCurator(context));
  const { places, sliced } = isFiltered(request) ? cutOf(bench, request) : bench.unfiltered;
  const matching = searchBench(context, bench, places, q);
  const shown = matching
    .slice(offset, offset + PAGE)
    .map((place) => ({ ...(bench.instances[place] as BoardInstance), solved_by: bench.solvers[place] ?? 0 }));
  const { meant } = idsFor(context);
  const ids = bench.kind === "release" ? shown.map(({ instance_id }) => meant(instance_id)) : [];
  const faulty = withOpenErratum(context, bench.name, ids);
  return {
    ...sliced,
    systems: bench.systems,
    matching: matching.length,
    page_size: PAGE,
    instances: shown.map((instance) => ({ ...instance, has_erratum: faulty.has(meant(instance.instance_id)) })),
  };
}

/** What each public system did on one instance of a release, those that solved it first. */
export function listSolvers(context: Context, input: unknown): SolversView {
  authorise(context, "public");
  const { name, id: given } = parseInput(solversRequestSchema, input);
  const { shown, meant } = idsFor(context);
  const id = shown(meant(given));
  const member = instancesOf(context, findRelease(context, name).name).find(({ instance_id }) => instance_id === id);
  if (!member) throw new Refusal("not_found", `Release ${name} has no instance "${given}".`);
  const board = loadBoard(context, { name, split: member.split ?? undefined });
  const place = board.instances.findIndex(({ instance_id }) => instance_id === id);
  const instance = board.instances[place] as BoardInstance;
  return bestFirst(board.entries, [place])
    .filter(({ entry }) => !entry.control)
    .map(({ entry }) => ({
      name: entry.name,
      predates_cutoff: predates(instance, entry.training_cutoff),
      cells: cellsOf(entry, instance, place),
    }));
}
