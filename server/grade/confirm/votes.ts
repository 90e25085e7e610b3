import { and, eq, sql } from "drizzle-orm";
import { patchVotes } from "../../../db/schema";
import { groupBy } from "../../engine/base";
import { type Context, isCurator } from "../../platform";
import { idsFor } from "../../release";
import { findVersion } from "../../reproduce";
import { type PatchPair, pairId, standingVotes, type Verdict, verdictOf } from "../rules/board/verdicts";
import type { PredictionDetail, PredictionView } from "../views/grading";

export type Vote = typeof patchVotes.$inferSelect;

/** Oldest first. */
export function votesOn({ db }: Context, { patch_blob, gold_blob }: PatchPair): Vote[] {
  const isOnPair = and(eq(patchVotes.patch_blob, patch_blob), eq(patchVotes.gold_blob, gold_blob));
  return db.select().from(patchVotes).where(isOnPair).orderBy(patchVotes.id).all();
}

export function votesByPair({ db }: Context): Map<string, Vote[]> {
  return groupBy(db.select().from(patchVotes).orderBy(patchVotes.id).all(), pairId);
}

/** For each submission to a release, the verdicts on its passing patches, by their instance's place. */
export function verdictsOn(
  context: Context,
  release: string,
  instances: readonly { instance_id: string }[],
): Map<number, Map<number, Verdict>> {
  const votes = votesByPair(context);
  // The cross joins fix the order, so that the work grows with the votes and not with the predictions.
  const judged = context.db.all<PatchPair & { submission_id: number; instance_id: string }>(sql`
    select pair.*, prediction.submission_id, prediction.instance_id
    from (select distinct patch_blob, gold_blob from patch_votes) pair
    cross join predictions prediction on prediction.patch_blob = pair.patch_blob
    cross join submissions submission on submission.id = prediction.submission_id and submission.release = ${release}
    cross join verifications verification on verification.id = prediction.verification_id
    cross join versions version on version.hash = verification.version
    where version.content ->> '$.gold_patch_blob' = pair.gold_blob
      and (select outcome from evaluations where prediction_id = prediction.id order by id desc limit 1) = 'resolved'`);
  const { meant } = idsFor(context);
  const places = new Map(instances.map(({ instance_id }, place) => [meant(instance_id), place]));
  const verdicts = new Map<number, Map<number, Verdict>>();
  for (const row of judged) {
    const own = verdicts.get(row.submission_id) ?? new Map<number, Verdict>();
    own.set(places.get(row.instance_id) as number, verdictOf(votes.get(pairId(row)) ?? []));
    verdicts.set(row.submission_id, own);
  }
  return verdicts;
}

/** Votes are shown once they decide, so that a curator who comes by a prediction's page is not led by a tie. */
export function correctnessOf(
  context: Context,
  { state, submission, version, withheld }: PredictionView,
  patch_blob: string,
  gold_overlap: number | null,
): PredictionDetail["correctness"] {
  if (state !== "resolved" || !submission || submission.control) return null;
  const pair = { patch_blob, gold_blob: findVersion(context, version).content.gold_patch_blob };
  const votes = votesOn(context, pair);
  const verdict = verdictOf(votes);
  const shown = withheld || verdict === "pending" ? [] : standingVotes(votes);
  return {
    verdict,
    votes: shown.map(({ decision, note, created_at }) => ({ decision, note, created_at })),
    gold_overlap: withheld ? null : gold_overlap,
    pair_id: isCurator(context) && verdict !== "pending" ? pairId(pair) : null,
  };
}
