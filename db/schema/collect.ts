import { index, integer, primaryKey, real, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type {
  Claims,
  Confidence,
  Decider,
  ImportFormat,
  PassedOver,
  RepositoryFacts,
  RepositoryState,
  SourceKind,
  TriageDecision,
  Verdict,
  Vote,
} from "../../server/collect/rules";
import type { Changes, Component } from "../../server/engine/task";
import { createdAt, idAndTime, integerKeyTo, json, serialId, textKeyTo } from "./columns";
import { modelCalls } from "./platform";
import { candidates } from "./reproduce";

export const discoverySources = sqliteTable(
  "discovery_sources",
  {
    ...idAndTime(),
    kind: text().$type<SourceKind>().notNull(),
    /** A query, or the address of a list or an archive. */
    value: text().notNull(),
    /** Where its walk stands, so that one which was cut short goes on from there. */
    cursor: text(),
    read_at: text(),
    /** What all the hours of an archive have held so far. */
    events: integer().notNull().default(0),
    closings: integer().notNull().default(0),
  },
  (table) => [uniqueIndex("discovery_sources_once").on(table.kind, table.value)],
);

export const repositories = sqliteTable(
  "repositories",
  {
    ...idAndTime(),
    name: text().notNull(),
    /** Stays the same through a rename. */
    github_id: integer().unique(),
    found_by: text().notNull(),
    facts: json<RepositoryFacts>(),
    readme_blob: text(),
    state: text().$type<RepositoryState>().notNull(),
    decided_by: text().$type<Decider>(),
    reason: text(),
    call_id: integer().references(() => modelCalls.id),
    decided_at: text(),
    issues_cursor: text(),
    scanned_at: text(),
  },
  (table) => [index("repositories_by_state").on(table.state)],
);

/** Every name that a repository has been seen under, in lower case. */
export const repositoryNames = sqliteTable("repository_names", {
  name: text().primaryKey(),
  repository_id: integerKeyTo(() => repositories.id),
});

const candidateColumn = () => textKeyTo(() => candidates.id);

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

/** A repository whose history is read for fixes. */
export const mines = sqliteTable("mines", {
  ...idAndTime(),
  /** A git URL, or a folder's full path. */
  place: text().notNull().unique(),
  /** The `owner/name` of its instances, once it has been read. */
  repo: text(),
  /** Its page on GitHub, if it has one. */
  site: text(),
  /** 0 unless it is followed. */
  fixes_a_day: integer().notNull().default(0),
  asked_at: createdAt(),
});

/** Each is a fix, and so has a candidate, or was passed over. */
export const minedCommits = sqliteTable(
  "mined_commits",
  {
    mine_id: integerKeyTo(() => mines.id),
    commit: text().notNull(),
    base_commit: text(),
    pull: integer(),
    /** In the order of landing. */
    position: integer().notNull(),
    title: text().notNull(),
    committed_at: text().notNull(),
    passed_over: text().$type<PassedOver>(),
    candidate_id: text().references(() => candidates.id),
    /** When following the repository started its reproduction. */
    followed_at: text(),
  },
  (table) => [
    primaryKey({ columns: [table.mine_id, table.commit] }),
    index("mined_commits_by_pull").on(table.mine_id, table.pull),
    index("mined_commits_by_candidate").on(table.candidate_id),
  ],
);

export const judgments = sqliteTable(
  "judgments",
  {
    ...idAndTime(),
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
  },
  (table) => [index("judgments_by_candidate").on(table.candidate_id)],
);

/** Each row is all that curators hold of a candidate from then on. An undo adds a row too. */
export const triageDecisions = sqliteTable(
  "triage_decisions",
  {
    ...idAndTime(),
    /** Shared by the rows of one key press, which are undone together. */
    action_id: text().notNull(),
    candidate_id: candidateColumn(),
    decision: text().$type<TriageDecision>(),
    component: text().$type<Component>(),
    curator: text().notNull(),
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
