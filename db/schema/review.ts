import { blob, index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Probe } from "../../server/engine/task";
import type { Decision } from "../../server/platform/rules";
import type { Brief, Hardening, Label, Lack, LineAnchor, Reading, ReviewKind, Rubric } from "../../server/review/rules";
import { createdAt, idAndTime, integerKeyTo, json, textKeyTo } from "./columns";
import { instances, versionColumn } from "./reproduce";

export const reviews = sqliteTable(
  "reviews",
  {
    ...idAndTime(),
    version: versionColumn(),
    /** Of the verification that the curator saw, if there was one. */
    fingerprint: text(),
    decision: text().$type<Decision>().notNull(),
    reviewer: text().notNull(),
    note: text().notNull(),
    kind: text().$type<ReviewKind>().notNull().default("review"),
    rubric: json<Rubric>(),
    needed: integer().notNull().default(1),
    blind: integer({ mode: "boolean" }).notNull().default(false),
    /** How long the instance was open before the decision, where a page measured it. */
    seconds: integer(),
    /** The name of the label sheet that it came from. */
    imported_from: text(),
  },
  (table) => [index("reviews_by_version").on(table.version)],
);

export const reviewWithdrawals = sqliteTable("review_withdrawals", {
  review_id: integerKeyTo(() => reviews.id).primaryKey(),
  after_reveal: integer({ mode: "boolean" }).notNull(),
  created_at: createdAt(),
});

const instanceColumn = () => textKeyTo(() => instances.id);

/** One curator's unfinished business with one instance. Unlike evidence, it is overwritten. */
export const reviewPlaces = sqliteTable(
  "review_places",
  {
    instance_id: instanceColumn(),
    reviewer: text().notNull(),
    lease_until: integer().notNull().default(0),
    assigned_by: text(),
    /** A skip is of one version, so an edit brings the instance back. */
    skipped_version: text(),
    draft: json<{ version: string; rubric: Rubric; note: string }>(),
  },
  (table) => [
    primaryKey({ columns: [table.instance_id, table.reviewer] }),
    index("review_places_by_reviewer").on(table.reviewer),
  ],
);

export const comments = sqliteTable(
  "comments",
  {
    ...idAndTime(),
    instance_id: instanceColumn(),
    version: versionColumn(),
    author: text().notNull(),
    body: text().notNull(),
    anchor: json<LineAnchor>(),
  },
  (table) => [index("comments_by_instance").on(table.instance_id)],
);

/** What near duplicates are found by. It is derived from a version when first needed, and may be emptied at any time. */
export const sketches = sqliteTable("sketches", {
  version: versionColumn().primaryKey(),
  fix_keys: json<string[]>().notNull(),
  patch: blob({ mode: "buffer" }).notNull(),
  statement: blob({ mode: "buffer" }).notNull(),
});

export const probes = sqliteTable(
  "probes",
  {
    ...idAndTime(),
    /** Shared by the versions that differ only in words. */
    run_key: text().notNull(),
    job_id: integer().notNull(),
    probe: json<Probe>().notNull(),
  },
  (table) => [index("probes_by_key").on(table.run_key)],
);

/** Right and wrong fixes, with which every later version of an instance is tried. A label changes as evidence comes. */
export const knownPatches = sqliteTable(
  "known_patches",
  {
    ...idAndTime(),
    instance_id: instanceColumn(),
    base_commit: text().notNull(),
    patch_blob: text().notNull(),
    label: text().$type<Label>().notNull(),
    /** What its solver was asked for, or that it was submitted. */
    brief: text().$type<Brief | "submitted">().notNull(),
    /** Why it has its label. */
    note: text().notNull(),
    job_id: integer(),
  },
  (table) => [uniqueIndex("known_patches_by_instance").on(table.instance_id, table.patch_blob)],
);

export const hardenings = sqliteTable(
  "hardenings",
  {
    ...idAndTime(),
    instance_id: instanceColumn(),
    job_id: integer().notNull(),
    hardening: json<Hardening>().notNull(),
  },
  (table) => [index("hardenings_by_instance").on(table.instance_id)],
);

/** What a model found in a statement, beside the gold patch and the tests. */
export const statementReadings = sqliteTable(
  "statement_readings",
  {
    ...idAndTime(),
    /** The hash of all that the model was shown. */
    key: text().notNull(),
    reading: json<Reading>().notNull(),
  },
  (table) => [index("statement_readings_by_key").on(table.key)],
);

/** What an instance's current version still needs. It is derived from the tables above, so that the queue need not read them. */
export const readiness = sqliteTable("readiness", {
  instance_id: instanceColumn().primaryKey(),
  /** Of the verification that it was derived for. */
  fingerprint: text().notNull(),
  lacks: json<Lack[]>().notNull(),
});
