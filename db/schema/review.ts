import { blob, index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Decision } from "../../server/platform/rules";
import type { LineAnchor, ReviewKind, Rubric } from "../../server/review/rules";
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
