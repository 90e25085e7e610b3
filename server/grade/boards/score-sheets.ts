import { eq, sql } from "drizzle-orm";
import { IS_NEWEST_EVALUATION } from "../../../db/rows";
import { evaluations, predictions, releaseInstances, scoreSheets, submissions } from "../../../db/schema";
import { writeIfAble } from "../../../db/write-lock";
import { hashOf } from "../../engine/base";
import { NEAR_COPY } from "../../engine/checks";
import { type Context, derived } from "../../platform";
import type { Split } from "../../platform/rules";
import { LETTERS, LOCATED, type ScoreSheet } from "../rules/board/board";

export type FiledSheet = typeof scoreSheets.$inferSelect;

export const HAS_NO_OUTCOME = sql`not exists (select 1 from evaluations where prediction_id = predictions.id)`;

/** Grading goes in order, so from the end it finds an unfinished one at once. */
const isComplete = ({ db }: Context, id: number): boolean =>
  !db.get(sql`select 1 from predictions where submission_id = ${id} and ${HAS_NO_OUTCOME} order by id desc limit 1`);

export const located = (level: string) => sql<number | null>`${evaluations.localisation} ->> ${`$.${level}.located`}`;

/** A row for each instance of the release, in the order of its board. */
function resultsOf({ db }: Context, id: number) {
  return db
    .select({
      split: releaseInstances.split,
      prediction_id: predictions.id,
      patch_blob: predictions.patch_blob,
      cost_usd: predictions.cost_usd,
      tokens: sql<number | null>`${predictions.input_tokens} + ${predictions.output_tokens}`,
      seconds: predictions.duration_seconds,
      outcome: evaluations.outcome,
      gold_overlap: evaluations.gold_overlap,
      file: located("file"),
      function: located("function"),
    })
    .from(submissions)
    .innerJoin(releaseInstances, eq(releaseInstances.release, submissions.release))
    .leftJoin(
      predictions,
      sql`${predictions.submission_id} = ${id} and ${predictions.instance_id} = ${releaseInstances.instance_id}`,
    )
    .leftJoin(evaluations, IS_NEWEST_EVALUATION)
    .where(eq(submissions.id, id))
    .orderBy(releaseInstances.instance_id)
    .all();
}

type Result = ReturnType<typeof resultsOf>[number];

function locatedLetter(result: Result): string {
  if (result.outcome === null || result.outcome === "no_patch" || result.file === 0) return LOCATED.nowhere;
  if (result.file === null) return LOCATED.unknown;
  if (result.function === null) return LOCATED.fileOnlyKnown;
  return result.function === 1 ? LOCATED.function : LOCATED.file;
}

function sheetOf(results: readonly Result[]): ScoreSheet {
  const figures = (read: (result: Result) => number | null): (number | null)[] | null =>
    results.some((result) => read(result) !== null) ? results.map(read) : null;
  return {
    outcomes: results.map(({ outcome }) => LETTERS[outcome ?? "no_prediction"]).join(""),
    located: results.map(locatedLetter).join(""),
    prediction_ids: results.map(({ prediction_id }) => prediction_id ?? 0),
    near_copies: results.flatMap(({ gold_overlap }, place) => ((gold_overlap ?? 0) >= NEAR_COPY ? place : [])),
    cost_usd: figures((result) => result.cost_usd),
    tokens: figures((result) => result.tokens),
    seconds: figures((result) => result.seconds),
  };
}

/** Sums up a submission once everything in it has run, so that a board reads a row for it and not one for each patch. */
export function fileSheetIfComplete(context: Context, submission_id: number): FiledSheet | null {
  if (!isComplete(context, submission_id)) return null;
  const results = resultsOf(context, submission_id);
  const fingerprint = (split: Split): string =>
    hashOf(results.filter((result) => result.split === split).map((result) => result.patch_blob));
  const fingerprints = { train: fingerprint("train"), test: fingerprint("test") };
  const filed = { submission_id, fingerprints, sheet: sheetOf(results) };
  writeIfAble(context.db, () => context.db.insert(scoreSheets).values(filed).onConflictDoNothing().run());
  return filed;
}

/** Of a finished submission. A sheet never changes, and parsing it costs more than ranking it. */
export const readSheet: (context: Context, submissionId: number) => FiledSheet = derived({
  build(context, id: number) {
    const stored = context.db.select().from(scoreSheets).where(eq(scoreSheets.submission_id, id)).get();
    const filed = stored ?? fileSheetIfComplete(context, id);
    if (!filed) throw new Error(`Submission ${id} has no score sheet.`);
    return filed;
  },
  most: 300,
});
