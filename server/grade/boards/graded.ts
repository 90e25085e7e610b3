import { and, eq, getTableColumns, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import { countRows, searchOver, type TextSearch } from "../../../db/rows";
import {
  entries,
  predictions,
  releaseInstances,
  scoreSheets,
  submissions,
  verifications,
  versionSizes,
  versions,
} from "../../../db/schema";
import { groupBy } from "../../engine/base";
import { outcomeSchema } from "../../engine/task";
import { type Context, derived, isCurator, mayManage } from "../../platform";
import { type Split, splitSchema } from "../../platform/rules";
import {
  type ErratumSummary,
  findRelease,
  idsFor,
  sizeOfRelease,
  type TouchedScore,
  withheldFrom,
} from "../../release";
import { verdictsOn } from "../confirm/pairs";
import { IS_PRIVATE, IS_WITHDRAWN } from "../entries/entry";
import { type Board, type BoardInstance, type Entry, type Run, stateAt } from "../rules/board/board";
import { joinSplits } from "../rules/board/join-splits";
import { bestFirst, resolvedBy, scoresOf } from "../rules/board/scores";
import { patchSizeOf, placesIn, repoSizeOf } from "../rules/board/slices";
import { getSubmission } from "../submissions/read";
import { isBeingGraded } from "../submissions/summaries";
import type { LeaderboardView, UnfinishedRun } from "../views/boards";
import { type FiledSheet, fileSheetIfComplete, HAS_NO_OUTCOME, readSheet } from "./score-sheets";

const field = (path: string) => sql<string>`${versions.content} ->> ${`$.${path}`}`;

function readInstances(context: Context, release: string): BoardInstance[] {
  const withheld = withheldFrom(context);
  const { on } = idsFor(context);
  const undated = { fixed_on: null, fixed_by: findRelease(context, release).created_at.slice(0, 10) };
  return context.db
    .select({
      instance_id: releaseInstances.instance_id,
      verification_id: releaseInstances.verification_id,
      split: releaseInstances.split,
      title: field("title"),
      component: sql<string | null>`coalesce(${releaseInstances.component}, ${field("component")})`,
      language: field("recipe.toolchain.language"),
      repo: field("repo"),
      source_kind: field("source.kind"),
      test_origin: field("test_origin"),
      hardened: sql<string>`iif(${field("hardened")}, 'yes', 'no')`,
      fixed_on: sql<string>`date(${field("fixed_at")})`,
      repo_lines: versionSizes.repo_lines,
      patch_lines: versionSizes.patch_lines,
    })
    .from(releaseInstances)
    .innerJoin(verifications, eq(verifications.id, releaseInstances.verification_id))
    .innerJoin(versions, eq(versions.hash, verifications.version))
    .leftJoin(versionSizes, eq(versionSizes.version, versions.hash))
    .where(eq(releaseInstances.release, release))
    .orderBy(releaseInstances.instance_id)
    .all()
    .map(({ test_origin, repo_lines, patch_lines, ...instance }) => ({
      ...on(instance),
      ...(withheld.has(instance.instance_id) && undated),
      language: instance.language === "node" ? "javascript" : instance.language,
      repo_size: repoSizeOf(repo_lines),
      patch_size: patchSizeOf(patch_lines),
      had_tests: test_origin === "fix" ? "yes" : "no",
      withheld: withheld.has(instance.instance_id),
    }));
}

const keptInstances = derived({
  build: (context, release: string, _forCurator: boolean) => readInstances(context, release),
  builtFrom: ["release", "size"],
  most: 8,
});

/** A release's instances with all that they can be sliced by, in the order of its score sheets. */
export function instancesOf(context: Context, release: string): BoardInstance[] {
  return keptInstances(context, release, isCurator(context));
}

const keptIndex = derived({
  build(context, release: string, _forCurator: boolean) {
    const parts = ["title", "repo", "statement"].map(field);
    const rows = context.db
      .select({ id: releaseInstances.instance_id, text: sql<string>`concat_ws(' ', ${sql.join(parts, sql`, `)})` })
      .from(releaseInstances)
      .innerJoin(verifications, eq(verifications.id, releaseInstances.verification_id))
      .innerJoin(versions, eq(versions.hash, verifications.version))
      .where(eq(releaseInstances.release, release))
      .orderBy(releaseInstances.instance_id)
      .all();
    const { shown } = idsFor(context);
    return searchOver(rows.map(({ id, text }) => `${shown(id)} ${text}`));
  },
  builtFrom: ["release"],
  most: 4,
});

/** Over the id, title, repository and statement of a release's instances, in the same order. */
export function searchIndexOf(context: Context, release: string): TextSearch {
  return keptIndex(context, release, isCurator(context));
}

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

function paidFor(context: Context, release: string, split: Split | null): number {
  const size = sizeOfRelease(context, release);
  return split ? size[split] : size.train + size.test;
}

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
  const withSheet = (each: Submission): Submission & { filed: FiledSheet | null } => ({
    ...each,
    filed: each.is_filed ? readSheet(context, each.id) : fileSheetIfComplete(context, each.id),
  });
  const isFinished = (each: ReturnType<typeof withSheet>): each is Finished => each.filed !== null;
  const covering = listed.filter((each) => covers(each) && !each.withdrawn).map(withSheet);

  const verdicts = verdictsOn(context, name, instances);
  const runOf = ({ id, created_at, origin, filed, stated_cost_usd: usd, split: own }: Finished): Run => ({
    id,
    created_at,
    carried_from: origin,
    source: null,
    discrepancies: [],
    sheet: filed.sheet,
    stated_cost:
      usd === null
        ? null
        : { usd_each: usd / paidFor(context, origin?.release ?? name, own), instances: sizeOf(instances, own) },
    verdicts: verdicts.get(id) ?? new Map(),
  });
  const entryOf = (own: readonly Finished[], counted: readonly Finished[], runs = counted.map(runOf)): Entry => {
    const first = own[0] as Finished;
    const stated = (part: "agent" | "model" | "configuration_blob"): string | null =>
      counted.findLast((run) => run[part])?.[part] ?? null;
    return {
      name: first.name,
      control: first.control,
      agent: stated("agent"),
      model: stated("model"),
      configuration_blob: stated("configuration_blob"),
      training_cutoff: first.training_cutoff,
      private: first.private,
      withdrawn_runs: listed.filter(
        (each) => each.name === first.name && each.withdrawn && (covers(each) || !covers(first)),
      ).length,
      may_manage: !first.control && mayManage(context, first),
      runs,
    };
  };
  const byName = (all: readonly Finished[]): Finished[][] => [...groupBy(all, (each) => each.name).values()];
  const ranked = byName(covering.filter(isFinished)).map((own) => entryOf(own, runsThatCount(own, splits)));

  const hasWholeRun = new Set(ranked.map((entry) => entry.name));
  const halves =
    splits.length === 2 ? listed.filter((each) => each.split && !each.withdrawn && !hasWholeRun.has(each.name)) : [];
  const joined = byName(halves.map(withSheet).filter(isFinished)).flatMap((own) => {
    const on = (half: Split): Finished[] =>
      runsThatCount(
        own.filter((each) => each.split === half),
        [half],
      );
    const runs = joinSplits(on("train").map(runOf), on("test").map(runOf), instances);
    return runs.length > 0 ? entryOf(own, own, runs) : [];
  });

  const onBoard = new Set([...covering, ...joined].map((each) => each.name));
  const elsewhere = listed.flatMap(({ name, split, withdrawn }) =>
    split && !withdrawn && !onBoard.has(name) ? [[name, { name, split }] as const] : [],
  );
  const hasOtherHalf = (half: Submission): boolean =>
    splits.length === 2 &&
    readable.some((each) => each.name === half.name && each.split !== half.split && !each.withdrawn);
  const kept = readable.filter((each) => each.private && !each.withdrawn && (covers(each) || hasOtherHalf(each)));
  return {
    name,
    kind: "release",
    instances,
    entries: [...ranked, ...joined],
    unranked: covering.flatMap((each) =>
      each.filed ? [] : unfinishedRun(context, each, sizeOf(instances, each.split)),
    ),
    one_split_only: [...new Map(elsewhere).values()],
    private_entries: [...new Set(kept.map((each) => each.name))],
    notes: [],
  };
}

function rateOf(entry: Entry, places: readonly number[]): TouchedScore["with"] {
  const resolved = resolvedBy(scoresOf(entry, places));
  const total = places.length;
  return { resolved, total, rate: total > 0 ? resolved / total : null };
}

function scoresOn(context: Context, instanceId: string, release: string, split?: Split): TouchedScore[] {
  const { instances, entries } = gradedBoard(context, release, split);
  const places = placesIn(instances, { split });
  const place = instances.findIndex(({ instance_id }: BoardInstance) => instance_id === instanceId);
  const others = places.filter((each) => each !== place);
  return bestFirst(entries, places).flatMap(({ entry }) => {
    const newest = entry.runs.at(-1);
    if (entry.control || !newest) return [];
    return {
      release,
      split: split ?? null,
      name: entry.name,
      runs: entry.runs.length,
      submission_id: newest.id,
      result: outcomeSchema.catch("no_patch").parse(stateAt(newest.sheet.outcomes, place)),
      prediction_id: newest.sheet.prediction_ids[place] || null,
      with: rateOf(entry, places),
      without: rateOf(entry, others),
    };
  });
}

/** Each system on the whole release's board, and each that is only on the board of the instance's split. */
export function touchedScores(context: Context, { instance_id, releases }: ErratumSummary): TouchedScore[] {
  return releases.flatMap(({ name: release, split }) => {
    const whole = scoresOn(context, instance_id, release);
    const listed = new Set(whole.map(({ submission_id }) => submission_id));
    const ofSplit = scoresOn(context, instance_id, release, split);
    return [...whole, ...ofSplit.filter(({ submission_id }) => !listed.has(submission_id))];
  });
}
