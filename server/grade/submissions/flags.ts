import { and, desc, eq, inArray, isNull, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { countRows } from "../../../db/rows";
import { evaluations, flagReviews, predictions, submissions } from "../../../db/schema";
import { groupBy, orNotFound, parseInput, pick } from "../../engine/base";
import { atomically, audit, authorise, byNumber, type Context } from "../../platform";
import type { FlagsView, FlagView } from "../views/grading";
import { newestEvaluation } from "./read";
import { runBehind } from "./record";

const PAGE = 50;

export const flagsSchema = z.object({
  show: z.enum(["waiting", "looked_at"]).default("waiting"),
  offset: z.coerce.number<number>().int().min(0).default(0),
});

export const lookSchema = byNumber.extend({ note: z.string().trim().min(1, "say what you found").max(4000) });

/** A flag is on a run, so a result that reuses it adds none. */
const isFlag = and(sql`${evaluations.outcome} = 'tampered'`, isNull(evaluations.reused_from));
const isLookedAt = sql`exists (select 1 from ${flagReviews} look where look.evaluation_id = ${evaluations.id})`;
const SHOWN = { waiting: sql`not ${isLookedAt}`, looked_at: isLookedAt };

export function countFlags({ db }: Context, show: keyof typeof SHOWN = "waiting"): number {
  return countRows(db, evaluations, and(isFlag, SHOWN[show]));
}

function flagsWhere({ db }: Context, condition: SQL, offset = 0): FlagView[] {
  const withPrediction = (where: SQL | undefined, limit: number, skip: number) =>
    db
      .select({
        run_id: runBehind,
        prediction_id: predictions.id,
        instance_id: predictions.instance_id,
        submission: { id: submissions.id, name: submissions.name, release: submissions.release },
        patch_blob: predictions.patch_blob,
        reason: evaluations.reason,
        run: evaluations.run,
        created_at: evaluations.created_at,
      })
      .from(evaluations)
      .innerJoin(predictions, eq(predictions.id, evaluations.prediction_id))
      .leftJoin(submissions, eq(submissions.id, predictions.submission_id))
      .where(where)
      .orderBy(desc(evaluations.id))
      .limit(limit)
      .offset(skip)
      .all();
  const flags = withPrediction(and(isFlag, condition), PAGE, offset);
  const ids = flags.map(({ run_id }) => run_id);
  const isReuse = and(sql`${evaluations.outcome} = 'tampered'`, inArray(evaluations.reused_from, ids));
  const reuses = groupBy(withPrediction(isReuse, Number.MAX_SAFE_INTEGER, 0), ({ run_id }) => String(run_id));
  const looks = db.select().from(flagReviews).where(inArray(flagReviews.evaluation_id, ids)).all();
  return flags.map(({ run_id, run, ...flag }) => ({
    ...flag,
    log_blob: run?.log_blob ?? null,
    reused_by: (reuses.get(String(run_id)) ?? []).map((reuse) => pick(reuse, "prediction_id", "submission")),
    looks: looks
      .filter(({ evaluation_id }) => evaluation_id === run_id)
      .map(({ id, curator, note, created_at }) => ({ id, curator, note, created_at })),
  }));
}

/** Newest first. */
export function listFlags(context: Context, input: unknown = {}): FlagsView {
  authorise(context, "curator");
  const { show, offset } = parseInput(flagsSchema, input);
  return {
    waiting: countFlags(context),
    looked_at: countFlags(context, "looked_at"),
    page_size: PAGE,
    flags: flagsWhere(context, SHOWN[show], offset),
  };
}

function flaggedRun(context: Context, predictionId: number): number | undefined {
  const newest = newestEvaluation(context, predictionId);
  return newest?.outcome === "tampered" ? (newest.reused_from ?? newest.id) : undefined;
}

export function findFlag(context: Context, predictionId: number): FlagView | undefined {
  const id = flaggedRun(context, predictionId);
  return id === undefined ? undefined : flagsWhere(context, eq(evaluations.id, id))[0];
}

/** Takes a flagged prediction off the waiting list. Its outcome, and so the score, stays as it is. */
export function markLookedAt(context: Context, input: unknown): FlagView {
  authorise(context, "curator");
  const { id, note } = parseInput(lookSchema, input);
  return atomically(context, () => {
    const evaluation_id = flaggedRun(context, id);
    if (evaluation_id) context.db.insert(flagReviews).values({ evaluation_id, note, curator: context.actor }).run();
    const flag = orNotFound(findFlag(context, id), `flagged prediction ${id}`);
    audit(context, "prediction.look", id, { note });
    return flag;
  });
}
