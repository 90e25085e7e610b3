import { and, eq, getTableColumns, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import { countRows } from "../../../db/rows";
import { entries, predictions, scoreSheets, submissions } from "../../../db/schema";
import { groupBy } from "../../engine/base";
import { type Context, mayManage } from "../../platform";
import { type Split, splitSchema } from "../../platform/rules";
import { verdictsOn } from "../confirm/votes";
import { IS_PRIVATE, IS_WITHDRAWN } from "../entries/visibility";
import type { Board, BoardInstance, Entry, Run } from "../rules/board/board";
import { getSubmission } from "../submissions/read";
import { isBeingGraded } from "../submissions/summaries";
import type { LeaderboardView, UnfinishedRun } from "../views/boards";
import { instancesOf } from "./released-instances";
import { type FiledSheet, fileSheetIfComplete, HAS_NO_OUTCOME, readSheet } from "./score-sheets";

export type LoadedBoard = Board & Pick<LeaderboardView, "unranked" | "one_split_only" | "private_entries" | "notes">;

function submissionsTo({ db }: Context, release: string) {
  const origin = alias(submissions, "origin");
  return db
    .select({
      ...getTableColumns(submissions),
      origin: { id: origin.id, name: origin.name, release: origin.release },
      withdrawn: sql`${IS_WITHDRAWN}`.mapWith(Boolean),
      private: sql`${IS_PRIVATE}`.mapWith(Boolean),
      training_cutoff: entries.training_cutoff,
      is_filed: sql`${scoreSheets.submission_id} is not null`.mapWith(Boolean),
    })
    .from(submissions)
    .leftJoin(origin, eq(origin.id, submissions.carried_from))
    .leftJoin(entries, eq(entries.name, submissions.name))
    .leftJoin(scoreSheets, eq(scoreSheets.submission_id, submissions.id))
    .where(eq(submissions.release, release))
    .orderBy(submissions.id)
    .all();
}

type Submission = ReturnType<typeof submissionsTo>[number];
type Finished = Submission & { filed: FiledSheet };

const sizeOf = (instances: readonly BoardInstance[], split?: Split | null): number =>
  split ? instances.filter((instance) => instance.split === split).length : instances.length;

function unfinishedRun(context: Context, submission: Submission, total: number): UnfinishedRun {
  const { db } = context;
  const { id, name } = submission;
  const isGrading = isBeingGraded(context, id);
  const isLeft = and(eq(predictions.submission_id, id), HAS_NO_OUTCOME);
  const stuck = isGrading ? null : getSubmission(context, id).results.find(({ state }) => state === "could_not_run");
  return {
    id,
    name,
    state: isGrading ? "grading" : "could_not_run",
    total,
    left: countRows(db, predictions, isLeft),
    reason: stuck?.reason ?? null,
    may_manage: mayManage(context, submission),
  };
}

/**
 * An upload to this release displaces what was carried over to it, as one from a newer release displaces older ones,
 * which are carried first. The same patches count once.
 */
function runsThatCount(finished: readonly Finished[], splits: readonly Split[]): Finished[] {
  const uploaded = finished.filter(({ origin }) => origin === null);
  const newest = finished.filter(({ origin }) => origin?.release === finished.at(-1)?.origin?.release);
  const patchesOf = ({ filed }: Finished): string => splits.map((split) => filed.fingerprints[split]).join();
  const distinct = new Map((uploaded.length > 0 ? uploaded : newest).map((run) => [patchesOf(run), run]));
  return [...distinct.values()].sort((a, b) => a.id - b.id);
}

/** A release's entries that cover the split, or the whole of it. */
export function gradedBoard(context: Context, name: string, split?: Split, withPrivate = false): LoadedBoard {
  const instances = instancesOf(context, name);
  const splits = splitSchema.options.filter((each) => (!split || each === split) && sizeOf(instances, each) > 0);
  const readable = submissionsTo(context, name).filter((each) => !each.private || mayManage(context, each));
  const listed = readable.filter((each) => withPrivate || !each.private);
  const covers = (submission: Submission): boolean => splits.every((each) => (submission.split ?? each) === each);
  const covering = listed
    .filter((each) => covers(each) && !each.withdrawn)
    .map((each) => ({
      ...each,
      filed: each.is_filed ? readSheet(context, each.id) : fileSheetIfComplete(context, each.id),
    }));

  const verdicts = verdictsOn(context, name, instances);
  const runOf = ({ id, created_at, origin, filed, stated_cost_usd: usd, split: own }: Finished): Run => ({
    id,
    created_at,
    carried_from: origin,
    source: null,
    discrepancies: [],
    sheet: filed.sheet,
    stated_cost: usd === null ? null : { usd, instances: sizeOf(instances, own) },
    verdicts: verdicts.get(id) ?? new Map(),
  });
  const finished = covering.filter((each): each is Finished => each.filed !== null);
  const ranked = [...groupBy(finished, (each) => each.name).values()].map((own): Entry => {
    const runs = runsThatCount(own, splits);
    const first = own[0] as Finished;
    const stated = (part: "agent" | "model" | "configuration_blob"): string | null =>
      runs.findLast((run) => run[part])?.[part] ?? null;
    return {
      name: first.name,
      control: first.control,
      agent: stated("agent"),
      model: stated("model"),
      configuration_blob: stated("configuration_blob"),
      training_cutoff: first.training_cutoff,
      private: first.private,
      withdrawn_runs: listed.filter((each) => each.name === first.name && each.withdrawn && covers(each)).length,
      may_manage: !first.control && mayManage(context, first),
      runs: runs.map(runOf),
    };
  });

  const onBoard = new Set(covering.map((each) => each.name));
  const elsewhere = listed.flatMap(({ name, split, withdrawn }) =>
    split && !withdrawn && !onBoard.has(name) ? [[name, { name, split }] as const] : [],
  );
  const kept = readable.filter((each) => each.private && !each.withdrawn && covers(each));
  return {
    name,
    kind: "release",
    instances,
    entries: ranked,
    unranked: covering.flatMap((each) =>
      each.filed ? [] : unfinishedRun(context, each, sizeOf(instances, each.split)),
    ),
    one_split_only: [...new Map(elsewhere).values()],
    private_entries: [...new Set(kept.map((each) => each.name))],
    notes: [],
  };
}
