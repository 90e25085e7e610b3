import { and, desc, eq, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { patchOpinions, patchVotes } from "../../../db/schema";
import { groupBy, orNotFound, parseInput, pick, Refusal } from "../../engine/base";
import { NO_MODEL, problemStatement } from "../../engine/task";
import {
  atomically,
  audit,
  authorise,
  BATCH,
  type Context,
  enqueue,
  isCurator,
  newestJobOn,
  viewJob,
} from "../../platform";
import { idsFor } from "../../release";
import { findVersion } from "../../reproduce";
import { noteJudgedPatch } from "../../review";
import { IS_WITHDRAWN } from "../entries/entry";
import {
  decisionOnPatch,
  type PatchPair,
  type PatchVerdict,
  pairId,
  standingVotes,
  verdictOf,
} from "../rules/board/board";
import type { PairSummary, PairsView, PairView } from "../views/boards";
import type { PredictionDetail, PredictionView } from "../views/grading";

export type PatchVote = typeof patchVotes.$inferSelect;

/** Oldest first. */
function votesOn({ db }: Context, { patch_blob, gold_blob }: PatchPair): PatchVote[] {
  const isOnPair = and(eq(patchVotes.patch_blob, patch_blob), eq(patchVotes.gold_blob, gold_blob));
  return db.select().from(patchVotes).where(isOnPair).orderBy(patchVotes.id).all();
}

function votesByPair({ db }: Context): Map<string, PatchVote[]> {
  return groupBy(db.select().from(patchVotes).orderBy(patchVotes.id).all(), pairId);
}

/** For each submission to a release, the verdicts on its passing patches, by their instance's place. */
export function verdictsOn(
  context: Context,
  release: string,
  instances: readonly { instance_id: string }[],
): Map<number, Map<number, PatchVerdict>> {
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
  const verdicts = new Map<number, Map<number, PatchVerdict>>();
  for (const row of judged) {
    const own = verdicts.get(row.submission_id) ?? new Map<number, PatchVerdict>();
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

const PAGE = 50;

export const pairsSchema = z.object({
  show: z.enum(["waiting", "decided"]).default("waiting"),
  release: z.string().optional(),
  offset: z.coerce.number<number>().int().min(0).optional(),
});

export interface Pair extends PatchPair {
  instance_id: string;
  title: string;
  version: string;
  gold_overlap: number | null;
}

/** Each passing patch once. An instance's are together, in the order of their hashes, which tells nothing of whose they are. */
function passingPairs({ db }: Context, condition: SQL): Pair[] {
  const rows = db.all<Pair>(sql`
    select passing.*, versions.hash as version, content ->> '$.title' as title, content ->> '$.gold_patch_blob' as gold_blob
    from (
      select patch_blob, instance_id, verification_id, max(gold_overlap) as gold_overlap
      from predictions
      join submissions on submissions.id = submission_id
      join evaluations on prediction_id = predictions.id
      where outcome = 'resolved' and control is null and ${condition}
      group by patch_blob, verification_id
    ) passing
    join verifications on verifications.id = verification_id
    join versions on versions.hash = verifications.version
    order by passing.instance_id, patch_blob, verification_id`);
  return [...new Map(rows.map((row) => [pairId(row), row])).values()];
}

export function findPair(context: Context, id: string): Pair {
  const [, patch] = /^([\da-f]{16})-[\da-f]{8}$/.exec(id) ?? [];
  const pairs = patch ? passingPairs(context, sql`patch_blob between ${patch} and ${`${patch}g`}`) : [];
  const pair = pairs.find((each) => pairId(each) === id);
  return orNotFound(pair, `passing patch "${id}"`);
}

function summarise({ actor }: Context, pair: Pair, votes: readonly PatchVote[]): PairSummary {
  const { instance_id, title, gold_overlap } = pair;
  const my_decision = standingVotes(votes).find(({ curator }) => curator === actor)?.decision ?? null;
  return { id: pairId(pair), instance_id, title, gold_overlap, verdict: verdictOf(votes), my_decision };
}

const isWaiting = ({ verdict, my_decision }: PairSummary): boolean => verdict === "pending" && my_decision === null;

export function listPairs(context: Context, input: unknown = {}): PairsView {
  authorise(context, "curator");
  const { show, release, offset = 0 } = parseInput(pairsSchema, input);
  const votes = votesByPair(context);
  const isWanted = sql`not ${IS_WITHDRAWN} and ${release ? sql`submissions.release = ${release}` : 1}`;
  const all = passingPairs(context, isWanted).map((pair) => summarise(context, pair, votes.get(pairId(pair)) ?? []));
  const lists = { waiting: all.filter(isWaiting), decided: all.filter((pair) => !isWaiting(pair)) };
  return {
    waiting: lists.waiting.length,
    decided: lists.decided.length,
    page_size: PAGE,
    pairs: lists[show].slice(offset, offset + PAGE),
  };
}

export function getPair(context: Context, id: string): PairView {
  authorise(context, "curator");
  const pair = findPair(context, id);
  const { patch_blob, gold_blob } = pair;
  const { content } = findVersion(context, pair.version);
  const votes = votesOn(context, pair);
  const summary = summarise(context, pair, votes);
  const shown = isWaiting(summary) ? [] : standingVotes(votes);
  const { opinion, reason, model, call_id } = patchOpinions;
  const job = newestJobOn(context, "opine", id);
  return {
    ...summary,
    problem_statement: problemStatement(content),
    patch_blob,
    gold_blob,
    test_patch_blob: content.test_patch_blob,
    votes: shown.map((vote) => pick(vote, "curator", "decision", "note", "created_at")),
    opinion:
      context.db
        .select({ opinion, reason, model, call_id })
        .from(patchOpinions)
        .where(and(eq(patchOpinions.patch_blob, patch_blob), eq(patchOpinions.gold_blob, gold_blob)))
        .orderBy(desc(patchOpinions.id))
        .get() ?? null,
    opinion_job: job && viewJob(context, job),
  };
}

export const voteSchema = z
  .object({
    id: z.string(),
    decision: decisionOnPatch.nullable().describe("Null takes yours back"),
    note: z.string().trim().max(4000).default("").describe("Public, unless the instance is sealed"),
  })
  .refine(({ decision, note }) => decision !== "incorrect" || note !== "", {
    path: ["note"],
    error: "say what the patch gets wrong, since its submitter will want to know",
  });

export function voteOnPair(context: Context, input: unknown): PairView {
  authorise(context, "curator");
  const { id, decision, note } = parseInput(voteSchema, input);
  return atomically(context, () => {
    const pair = findPair(context, id);
    const { patch_blob, gold_blob } = pair;
    context.db.insert(patchVotes).values({ patch_blob, gold_blob, curator: context.actor, decision, note }).run();
    const votes = votesOn(context, pair);
    const objection =
      verdictOf(votes) === "incorrect" && standingVotes(votes).find((vote) => vote.decision === "incorrect");
    noteJudgedPatch(context, findVersion(context, pair.version).content, patch_blob, objection ? objection.note : null);
    audit(context, "patch.vote", id);
    return getPair(context, id);
  });
}

export function askForOpinion(context: Context, id: string): PairView {
  authorise(context, "curator");
  return atomically(context, () => {
    const title = `A passing patch for ${findPair(context, id).instance_id}`;
    if (!context.config.connections.hasModel()) throw new Refusal("conflict", NO_MODEL);
    enqueue(context, { kind: "opine", subject: id, batch: BATCH.opinion(id), title });
    audit(context, "patch.ask", id);
    return getPair(context, id);
  });
}
