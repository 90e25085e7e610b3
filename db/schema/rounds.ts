import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Action, Outcome, StartingStage } from "../../server/domain/rounds/round";
import type { Language } from "../../server/engine/languages/recipe";
import { createdAt, json, serialId } from "./columns";
import { candidates, verifications } from "./instances";

/** One go at reproducing a candidate, with a budget of its own. */
export const attempts = sqliteTable(
  "attempts",
  {
    id: serialId(),
    candidate_id: text()
      .notNull()
      .references(() => candidates.id),
    stage: text().$type<StartingStage>().notNull(),
    hint: text(),
    /** Null where no curator asked for a retry. */
    asked_by: text(),
    /** Its jobs are those of the candidate's batch from this one on. */
    first_job_id: integer().notNull(),
    created_at: createdAt(),
  },
  (table) => [index("attempts_by_candidate").on(table.candidate_id)],
);

export const rounds = sqliteTable(
  "rounds",
  {
    id: serialId(),
    attempt_id: integer()
      .notNull()
      .references(() => attempts.id),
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
    created_at: createdAt(),
  },
  (table) => [index("rounds_by_attempt").on(table.attempt_id)],
);

export const roundOutcomes = sqliteTable(
  "round_outcomes",
  {
    round_id: integer()
      .primaryKey()
      .references(() => rounds.id),
    job_id: integer().notNull(),
    outcome: text().$type<Outcome>().notNull(),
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
