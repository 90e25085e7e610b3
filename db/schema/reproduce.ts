import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Origin } from "../../server/collect/rules";
import type { Language } from "../../server/engine/languages";
import type {
  BuildRecord,
  EditKind,
  Finding,
  Narrowing,
  Part,
  RoundOutcome,
  RunRecord,
  StoredSuite,
  VersionContent,
} from "../../server/engine/task";
import type { Action, StartingStage } from "../../server/reproduce/rules";
import { createdAt, idAndTime, integerKeyTo, json, textKeyTo } from "./columns";

/** A bug that may belong in the bench. It leads to an instance once its source has been fetched. */
export const candidates = sqliteTable(
  "candidates",
  {
    id: text().primaryKey(),
    origin: text().$type<Origin>().notNull(),
    title: text().notNull(),
    url: text(),
    source_label: text().notNull(),
    /** Null where it was discovered or imported, and its report says what to run. */
    request_blob: text(),
    version: text().references(() => versions.hash),
    dismissed: integer({ mode: "boolean" }).notNull().default(false),
    /** False until someone asks for it to be reproduced. */
    wanted: integer({ mode: "boolean" }).notNull().default(true),
    /** True while it has new inputs whose first version will take the current one's place, with any edits. */
    replacing: integer({ mode: "boolean" }).notNull().default(false),
    created_at: createdAt(),
  },
  (table) => [index("candidates_by_version").on(table.version)],
);

export const instances = sqliteTable("instances", {
  id: text().primaryKey(),
  current_version: textKeyTo(() => versions.hash),
  created_at: createdAt(),
});

export const versions = sqliteTable(
  "versions",
  {
    hash: text().primaryKey(),
    instance_id: text().notNull(),
    /** The candidate that first led to it. A starter's version may run unisolated. */
    candidate_id: text().notNull(),
    content: json<VersionContent>().notNull(),
    workspace_blob: text().notNull(),
    created_at: createdAt(),
  },
  (table) => [index("versions_by_instance").on(table.instance_id)],
);

export const versionColumn = () => textKeyTo(() => versions.hash);

export const verifications = sqliteTable(
  "verifications",
  {
    ...idAndTime(),
    version: versionColumn(),
    job_id: integer().notNull(),
    /** An imported one holds the test lists of an imported release. Nothing ran, so it verifies nothing. */
    state: text().$type<Finding["state"] | "imported">().notNull(),
    /** The hash of the version and its test lists: what an approval approves. */
    fingerprint: text().notNull(),
    build: json<BuildRecord>().notNull(),
    runs: json<{ before: RunRecord[]; after: RunRecord[] }>().notNull(),
    finding: json<Finding>().notNull(),
    /**
     * Null until it is worked out, which adds a copy of this row with the same fingerprint. So an approval still
     * holds, and a release that holds this row keeps its lists.
     */
    suite: json<StoredSuite>(),
  },
  (table) => [index("verifications_by_version").on(table.version)],
);

export const narrowings = sqliteTable(
  "narrowings",
  {
    ...idAndTime(),
    /** The hash of a version's content without its gold patch. */
    key: text().notNull(),
    job_id: integer().notNull(),
    whole_patch_blob: text().notNull(),
    narrowed_patch_blob: text().notNull(),
    changes: integer().notNull(),
    kept: integer().notNull(),
    complete: integer({ mode: "boolean" }).notNull(),
    trials: json<Narrowing["trials"]>().notNull(),
  },
  (table) => [index("narrowings_by_key").on(table.key)],
);

/** One go at reproducing a candidate, with a budget of its own. */
export const attempts = sqliteTable(
  "attempts",
  {
    ...idAndTime(),
    candidate_id: textKeyTo(() => candidates.id),
    stage: text().$type<StartingStage>().notNull(),
    hint: text(),
    /** Null where no curator asked for a retry. */
    asked_by: text(),
    /** Its jobs are those of the candidate's batch from this one on. */
    first_job_id: integer().notNull(),
  },
  (table) => [index("attempts_by_candidate").on(table.candidate_id)],
);

export const rounds = sqliteTable(
  "rounds",
  {
    ...idAndTime(),
    attempt_id: integerKeyTo(() => attempts.id),
    action: text().$type<Action>().notNull(),
    note: text().notNull(),
    language: text().$type<Language>().notNull(),
    fix_has_tests: integer({ mode: "boolean" }).notNull(),
    /** Null where there was nothing to run. */
    draft_blob: text(),
    /** The blobs of the Dockerfile and of a given or written test, by path. */
    files: json<Record<string, string>>().notNull(),
    /** A patch from the files of the round before. Null where they are the same. */
    changes_blob: text(),
    /** The instance whose recipe it reuses. */
    borrowed_from: text(),
  },
  (table) => [index("rounds_by_attempt").on(table.attempt_id)],
);

export const roundOutcomes = sqliteTable(
  "round_outcomes",
  {
    round_id: integerKeyTo(() => rounds.id).primaryKey(),
    job_id: integer().notNull(),
    outcome: text().$type<RoundOutcome>().notNull(),
    reason: text().notNull(),
    /** Of a build or a smoke test that failed. */
    log_blob: text(),
    verification_id: integer().references(() => verifications.id),
    /** Why no round follows, where one might have. */
    stopped: text(),
    created_at: createdAt(),
  },
  (table) => [index("round_outcomes_by_job").on(table.job_id)],
);

/** Each time that an instance's current version gave way to another. */
export const edits = sqliteTable(
  "edits",
  {
    ...idAndTime(),
    instance_id: text().notNull(),
    kind: text().$type<EditKind>().notNull(),
    version: versionColumn(),
    parent: versionColumn(),
    /** The older version that the curator began from, where the edit was merged into its parent. */
    merged_from: text(),
    /** Null for the pipeline and for a model. */
    editor: text(),
    note: text().notNull(),
    /** For each part that changed, the blob of a patch that shows how. */
    changes: json<Partial<Record<Part, string>>>().notNull(),
  },
  (table) => [index("edits_by_instance").on(table.instance_id)],
);
