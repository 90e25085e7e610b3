import { z } from "zod";
import { type Detectable, detectable, passAtK, rankSystems, sum } from "../../../platform/rules";
import {
  type Board,
  type BoardInstance,
  type Entry,
  entryFacts,
  LETTERS,
  LOCATED,
  type Measure,
  predates,
  runFacts,
} from "./board";
import { bestFirst, type Rate, rateSchema, ratesOf, scoresOf } from "./scores";

const meanSchema = z
  .object({ mean: z.number(), partial: z.boolean().describe("Some of its predictions gave no figure") })
  .nullable();
export type Mean = z.infer<typeof meanSchema>;

const locatedRate = z.object({ rate: z.number(), total: z.int().describe("Over all its runs") }).nullable();

export const standingSchema = entryFacts.extend({
  ...rateSchema.shape,
  rank_low: z.int().nullable().describe("Null for a control"),
  rank_high: z.int().nullable(),
  runs: z.int(),
  pass_at: z.array(z.number()).describe("pass@1, pass@2 and so on, up to the number of runs"),
  correct: z
    .object({ rate: z.number(), confirmed: z.int(), incorrect: z.int(), pending: z.int(), near_copies: z.int() })
    .nullable()
    .describe("Its passing patches, over all its runs. Null for a control, and on a reported board"),
  cost_usd: meanSchema.describe("For an instance, like the next two"),
  tokens: meanSchema,
  seconds: meanSchema,
  located: z.object({ file: locatedRate, function: locatedRate }),
  after_cutoff: rateSchema.nullable().describe("On the bugs that were fixed after its training cutoff, if any"),
  missing: z.int().describe("Predictions, over all its runs"),
  submission_id: z.int().nullable().describe("Of its newest run. Null on a reported board"),
  ...runFacts.pick({ carried_from: true, discrepancies: true }).shape,
});
export type Standing = z.infer<typeof standingSchema>;

function count(letters: string, places: readonly number[], letter: string): number {
  const wanted = letter.charCodeAt(0);
  let found = 0;
  for (const place of places) if (letters.charCodeAt(place) === wanted) found++;
  return found;
}

/** Over the predictions that gave the figure. A stated total can't be sliced, so it counts only for all that it paid for. */
export function meanOf({ runs }: Entry, places: readonly number[], measure: Measure): Mean {
  let total = 0;
  let known = 0;
  let made = 0;
  for (const { sheet, stated_cost } of runs) {
    const values = sheet[measure];
    const predictions = places.length - count(sheet.outcomes, places, LETTERS.no_prediction);
    made += predictions;
    if (measure === "cost_usd" && stated_cost?.instances === places.length) {
      total += stated_cost.usd_each * predictions;
      known += predictions;
    } else if (values) {
      for (const place of places) {
        total += values[place] ?? 0;
        if (typeof values[place] === "number") known++;
      }
    }
  }
  return known > 0 ? { mean: total / known, partial: known < made } : null;
}

function locatedOf({ runs }: Entry, open: readonly number[]): Standing["located"] {
  const all = (letter: string): number => sum(runs.map(({ sheet }) => count(sheet.located, open, letter)));
  const nowhere = all(LOCATED.nowhere);
  const file = all(LOCATED.file);
  const unparsed = all(LOCATED.fileOnlyKnown);
  const both = all(LOCATED.function);
  const rate = (hits: number, misses: number): Standing["located"]["file"] =>
    hits + misses > 0 ? { rate: hits / (hits + misses), total: hits + misses } : null;
  return { file: rate(file + unparsed + both, nowhere), function: rate(both, nowhere + file) };
}

function correctOf({ runs }: Entry, places: ReadonlySet<number>, open: ReadonlySet<number>, passed: number) {
  const verdicts = runs.flatMap((run) => [...run.verdicts].flatMap(([at, verdict]) => (places.has(at) ? verdict : [])));
  const confirmed = verdicts.filter((verdict) => verdict === "correct").length;
  const incorrect = verdicts.filter((verdict) => verdict === "incorrect").length;
  return {
    rate: confirmed / (runs.length * places.size),
    confirmed,
    incorrect,
    pending: passed - confirmed - incorrect,
    near_copies: runs.flatMap(({ sheet }) => sheet.near_copies.filter((place) => open.has(place))).length,
  } satisfies Standing["correct"];
}

/** Entries with one cutoff share their instances, and so one bootstrap. */
function ratesAfterCutoffs({ instances, entries }: Board, places: readonly number[]): Map<Entry, Rate | undefined> {
  const cutoffs = new Set(entries.flatMap((entry) => entry.training_cutoff ?? []));
  return new Map(
    [...cutoffs].flatMap((cutoff) => {
      const isLater = (instance: BoardInstance): boolean => instance.fixed_on !== null && !predates(instance, cutoff);
      const later = places.filter((place) => isLater(instances[place] as BoardInstance));
      const sharing = later.length > 0 ? entries.filter((entry) => entry.training_cutoff === cutoff) : [];
      const rates = ratesOf(sharing.map((entry) => scoresOf(entry, later)));
      return sharing.map((entry, index) => [entry, rates[index]] as const);
    }),
  );
}

/** Every entry on these instances: the systems, best first, and then the controls. */
export function standingsOf(board: Board, places: readonly number[]): { entries: Standing[]; detectable: Detectable } {
  const scored = places.length > 0 ? bestFirst(board.entries, places) : [];
  const rates = ratesOf(scored.map(({ scores }) => scores));
  const { ranges, disagreement } = rankSystems(scored.flatMap(({ entry, scores }) => (entry.control ? [] : scores)));
  const later = ratesAfterCutoffs(board, places);
  const isGraded = board.kind === "release";
  // Where a patch went, and how near it came, would tell of a sealed instance's fix.
  const open = isGraded ? places.filter((place) => !board.instances[place]?.withheld) : [];
  const inSlice = new Set(places);
  const isOpen = new Set(open);

  const entries = scored.map(({ entry, scores }, index): Standing => {
    const { runs, configuration_blob: _settings, may_manage: _mine, ...facts } = entry;
    const rate = rates[index] as Rate;
    const passed = Math.round(rate.resolved * runs.length);
    return {
      ...facts,
      ...rate,
      rank_low: ranges[index]?.low ?? null,
      rank_high: ranges[index]?.high ?? null,
      runs: runs.length,
      pass_at: passAtK(scores),
      correct: isGraded && !entry.control ? correctOf(entry, inSlice, isOpen, passed) : null,
      cost_usd: meanOf(entry, places, "cost_usd"),
      tokens: meanOf(entry, places, "tokens"),
      seconds: meanOf(entry, places, "seconds"),
      located: locatedOf(entry, entry.control ? [] : open),
      after_cutoff: later.get(entry) ?? null,
      missing: sum(runs.map(({ sheet }) => count(sheet.outcomes, places, LETTERS.no_prediction))),
      submission_id: (isGraded && runs.at(-1)?.id) || null,
      carried_from: runs.at(-1)?.carried_from ?? null,
      discrepancies: runs.flatMap((run) => run.discrepancies),
    };
  });
  return { entries, detectable: detectable(places.length, disagreement) };
}
