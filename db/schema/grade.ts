import { sql } from "drizzle-orm";
import { index, integer, primaryKey, real, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Localisation } from "../../server/engine/checks";
import type { BuildRecord, GradedTest, Outcome, Repeat, RunRecord, SandboxKind } from "../../server/engine/task";
import type { Opinion, PatchDecision, ScoreSheet } from "../../server/grade/rules";
import type { Control, Split } from "../../server/platform/rules";
import { createdAt, idAndTime, integerKeyTo, json, serialId, textKeyTo, usage } from "./columns";
import { accounts, modelCalls } from "./platform";
import { publicationColumn, releases } from "./release";
import { verifications, versions } from "./reproduce";

export const submissions = sqliteTable(
  "submissions",
  {
    ...idAndTime(),
    release: textKeyTo(() => releases.name),
    /** Null for the whole release. */
    split: text().$type<Split>(),
    name: text().notNull(),
    control: text().$type<Control>(),
    file_blob: text(),
    /** Ids in the file that the release or split doesn't have. */
    ignored_ids: json<string[]>().notNull(),
    /** Null for a control, and for the operator's. */
    account_id: text().references(() => accounts.id),
    agent: text(),
    model: text(),
    configuration_blob: text(),
    /** For the whole run, where the submitter gave it. */
    stated_cost_usd: real(),
    /** The upload, to an earlier release, whose patches these are. */
    carried_from: integer(),
  },
  (table) => [index("submissions_by_release").on(table.release)],
);

/** One patch for one verified version. With no submission, it is a single try. */
export const predictions = sqliteTable(
  "predictions",
  {
    ...idAndTime(),
    submission_id: integer().references(() => submissions.id),
    instance_id: text().notNull(),
    verification_id: integerKeyTo(() => verifications.id),
    patch_blob: text().notNull(),
    repairs: json<string[]>().notNull(),
    account_id: text().references(() => accounts.id),
    /** False asks for a fresh run. */
    reuse: integer({ mode: "boolean" }).notNull().default(true),
    ...usage(),
    trajectory_blob: text(),
  },
  (table) => [
    index("predictions_by_submission").on(table.submission_id),
    index("predictions_by_submission_and_instance").on(table.submission_id, table.instance_id),
    index("predictions_by_patch").on(table.patch_blob),
  ],
);

export const evaluations = sqliteTable(
  "evaluations",
  {
    ...idAndTime(),
    prediction_id: integerKeyTo(() => predictions.id),
    grader_version: integer().notNull(),
    outcome: text().$type<Outcome>().notNull(),
    reason: text().notNull(),
    /** Null when there was no patch to run. */
    build: json<BuildRecord>(),
    run: json<RunRecord>(),
    set_aside: json<string[]>().notNull(),
    tests: json<GradedTest[]>().notNull(),
    /** The hash of all that decided it but the environment. Null unless it is a run that can be reused. */
    reuse_key: text(),
    /** The evaluation that ran the tests, where this is a copy of it. */
    reused_from: integer(),
    localisation: json<Localisation>(),
    /** The share of the gold patch's new code that a passing patch holds. */
    gold_overlap: real(),
  },
  (table) => [
    index("evaluations_by_prediction").on(table.prediction_id),
    index("evaluations_by_log").on(sql`run ->> '$.log_blob'`),
    index("evaluations_by_report").on(sql`run ->> '$.report_blob'`),
    index("evaluations_by_reuse_key").on(table.reuse_key),
    index("evaluations_by_source").on(table.reused_from),
    index("evaluations_flagged").on(table.reused_from).where(sql`outcome = 'tampered'`),
  ],
);

/** The other runs that an evaluation's verdict rests on. */
export const repeatRuns = sqliteTable(
  "repeat_runs",
  {
    id: serialId(),
    evaluation_id: integerKeyTo(() => evaluations.id),
    of: text().$type<Repeat["of"]>().notNull(),
    passed: integer({ mode: "boolean" }).notNull(),
    reason: text().notNull(),
    sandbox: text().$type<SandboxKind>().notNull(),
    log_blob: text().notNull(),
    duration_ms: integer().notNull(),
  },
  (table) => [
    index("repeat_runs_by_evaluation").on(table.evaluation_id),
    index("repeat_runs_by_log").on(table.log_blob),
  ],
);

/** A curator has looked at a run that was flagged for tampering. */
export const flagReviews = sqliteTable(
  "flag_reviews",
  {
    ...idAndTime(),
    evaluation_id: integerKeyTo(() => evaluations.id),
    curator: text().notNull(),
    note: text().notNull(),
  },
  (table) => [index("flag_reviews_by_evaluation").on(table.evaluation_id)],
);

/** What a submitter has set for a name, on every release. A name with no row is public. */
export const entries = sqliteTable("entries", {
  name: text().primaryKey(),
  private: integer({ mode: "boolean" }).notNull().default(false),
  training_cutoff: text(),
});

/** Uploads that no longer count, nor do the copies that were carried over from them. */
export const withdrawals = sqliteTable("withdrawals", {
  submission_id: integerKeyTo(() => submissions.id).primaryKey(),
  created_at: createdAt(),
});

/** A cache of each submission in which everything has run, after which nothing of it changes. It can be emptied. */
export const scoreSheets = sqliteTable("score_sheets", {
  submission_id: integer().primaryKey(),
  /** Of its patches, so that the same ones uploaded twice are one run. */
  fingerprints: json<Record<Split, string>>().notNull(),
  sheet: json<ScoreSheet>().notNull(),
});

export const versionSizes = sqliteTable("version_sizes", {
  version: textKeyTo(() => versions.hash).primaryKey(),
  repo_lines: integer().notNull(),
  patch_lines: integer().notNull(),
});

/** A verdict is on two patches, so it holds for every system that submits the same one, and in later releases. */
const patchPair = { patch_blob: text().notNull(), gold_blob: text().notNull() };

export const patchVotes = sqliteTable(
  "patch_votes",
  {
    ...idAndTime(),
    ...patchPair,
    curator: text().notNull(),
    /** Null takes back the curator's earlier one. */
    decision: text().$type<PatchDecision>(),
    note: text().notNull(),
  },
  (table) => [index("patch_votes_by_pair").on(table.patch_blob, table.gold_blob)],
);

export const patchOpinions = sqliteTable(
  "patch_opinions",
  {
    ...idAndTime(),
    ...patchPair,
    opinion: text().$type<Opinion>().notNull(),
    reason: text().notNull(),
    model: text().notNull(),
    call_id: integerKeyTo(() => modelCalls.id),
  },
  (table) => [index("patch_opinions_by_pair").on(table.patch_blob, table.gold_blob)],
);

/** Results that were graded elsewhere. */
export const reportedBoards = sqliteTable("reported_boards", {
  name: text().primaryKey(),
  /** Its runs laid out over all their instances, made afresh whenever they change. */
  layout_blob: text().notNull(),
  systems: integer().notNull(),
  instances: integer().notNull(),
  created_at: createdAt(),
});

export const reportedRuns = sqliteTable(
  "reported_runs",
  {
    board: textKeyTo(() => reportedBoards.name),
    /** In lower case, like the next. */
    system: text().notNull(),
    run: text().notNull(),
    results_blob: text().notNull(),
    file: text().notNull(),
    file_blob: text().notNull(),
    created_at: createdAt(),
  },
  (table) => [primaryKey({ columns: [table.board, table.system, table.run] })],
);

export const publicationControls = sqliteTable(
  "publication_controls",
  {
    prediction_id: integerKeyTo(() => predictions.id).primaryKey(),
    publication_id: publicationColumn(),
    control: text().$type<Control>().notNull(),
  },
  (table) => [index("publication_controls_by_publication").on(table.publication_id)],
);
