import { index, integer, primaryKey, real, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Component } from "../../server/domain/bug-request";
import type { Changes } from "../../server/domain/changes";
import type { Claims, ImportFormat } from "../../server/domain/imported";
import type { Confidence, Verdict, Vote } from "../../server/domain/judge/votes";
import type { TriageDecision } from "../../server/domain/triage";
import { createdAt, json, serialId } from "./columns";
import { candidates } from "./instances";

const candidateColumn = () =>
  text()
    .notNull()
    .references(() => candidates.id);

/** One for each candidate: its report, and what the queue filters and sorts by. Its id is its row in `report_search`. */
export const reports = sqliteTable(
  "reports",
  {
    id: serialId(),
    candidate_id: candidateColumn().unique(),
    report_blob: text().notNull(),
    repo: text(),
    changes: text().$type<Changes>().notNull(),
    incomplete: integer({ mode: "boolean" }).notNull(),
    /** It has text, and the judge has not seen it with its present patch. */
    judge_due: integer({ mode: "boolean" }).notNull(),
    /** Random, from 0 to 1. A rejection is audited if this is below the audit's share. */
    draw: real().notNull(),
    /** The candidate that turned out to have the same fix, and took its issues. */
    merged_into: text().references(() => candidates.id),
    judgment_id: integer().references(() => judgments.id),
    triage_id: integer().references(() => triageDecisions.id),
  },
  (table) => [index("reports_by_judge_due").on(table.judge_due), index("reports_by_merged_into").on(table.merged_into)],
);

/** How a candidate is recognised when it is found again. */
export const candidateKeys = sqliteTable(
  "candidate_keys",
  {
    /** In lower case, as GitHub ignores case. */
    repo: text().notNull(),
    /** The number of an issue or pull request, which share one series, or a commit's or patch's hash. */
    mark: text().notNull(),
    is_fix: integer({ mode: "boolean" }).notNull(),
    candidate_id: candidateColumn(),
  },
  (table) => [
    primaryKey({ columns: [table.repo, table.mark, table.candidate_id] }),
    index("candidate_keys_by_candidate").on(table.candidate_id),
  ],
);

export const judgments = sqliteTable(
  "judgments",
  {
    id: serialId(),
    candidate_id: candidateColumn(),
    /** The report as the judge saw it. */
    report_blob: text().notNull(),
    prompt_version: text().notNull(),
    model: text().notNull(),
    verdict: text().$type<Verdict>().notNull(),
    component: text().$type<Component>(),
    confidence: text().$type<Confidence>().notNull(),
    split: integer({ mode: "boolean" }).notNull(),
    votes: json<Vote[]>().notNull(),
    created_at: createdAt(),
  },
  (table) => [index("judgments_by_candidate").on(table.candidate_id)],
);

/** Each row is all that curators hold of a candidate from then on. An undo adds a row too. */
export const triageDecisions = sqliteTable(
  "triage_decisions",
  {
    id: serialId(),
    /** Shared by the rows of one key press, which are undone together. */
    action_id: text().notNull(),
    candidate_id: candidateColumn(),
    decision: text().$type<TriageDecision>(),
    component: text().$type<Component>(),
    curator: text().notNull(),
    created_at: createdAt(),
  },
  (table) => [
    index("triage_decisions_by_action").on(table.action_id),
    index("triage_decisions_by_candidate").on(table.candidate_id),
  ],
);

export const imports = sqliteTable(
  "imports",
  {
    /** Of the record's content, wherever it was read from. */
    hash: text().primaryKey(),
    candidate_id: candidateColumn(),
    format: text().$type<ImportFormat>().notNull(),
    place: text().notNull(),
    claims: json<Claims>().notNull(),
    files: json<{ name: string; blob: string }[]>().notNull(),
    /** As the file had it, whatever GitHub says later. */
    patch_blob: text(),
    created_at: createdAt(),
  },
  (table) => [index("imports_by_candidate").on(table.candidate_id)],
);
