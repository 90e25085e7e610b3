import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { SandboxKind, VersionContent } from "../../server/engine/task";
import type { Split } from "../../server/platform/rules";
import type { Absence, Bench, Fault, GuardResult, Health, StepKind } from "../../server/release/rules";
import { createdAt, idAndTime, integerKeyTo, json, serialId, textKeyTo } from "./columns";
import { accounts } from "./platform";
import { verifications, versionColumn } from "./reproduce";

/** The files are rendered once, at publication, so a download is the same bytes for ever. */
export const releases = sqliteTable("releases", {
  name: text().primaryKey(),
  all_blob: text().notNull(),
  train_blob: text().notNull(),
  test_blob: text().notNull(),
  published_by: text().notNull(),
  /** Another installation published it, and `published_by` brought it here. */
  imported: integer({ mode: "boolean" }).notNull().default(false),
  created_at: createdAt(),
  /** Its test split's answers are for curators only. */
  sealed: integer({ mode: "boolean" }).notNull().default(false),
  /** The bench's name and terms when it was published. Null stands for the defaults. */
  bench: text({ mode: "json" }).$type<Bench>(),
});

export const releaseInstances = sqliteTable(
  "release_instances",
  {
    release: textKeyTo(() => releases.name),
    instance_id: text().notNull(),
    verification_id: integerKeyTo(() => verifications.id),
    split: text().$type<Split>().notNull(),
    /** The one that its reviewers settled on, which needs no new version. Null stands for the version's own. */
    component: text().$type<VersionContent["component"]>(),
  },
  (table) => [
    primaryKey({ columns: [table.release, table.instance_id] }),
    index("release_instances_by_instance").on(table.instance_id),
  ],
);

/** Why an instance of the release before is not in this one. */
export const releaseDrops = sqliteTable(
  "release_drops",
  {
    release: textKeyTo(() => releases.name),
    instance_id: text().notNull(),
    cause: text().$type<Absence>().notNull(),
    /** For curators. */
    reason: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.release, table.instance_id] })],
);

/** What an import has fetched so far, so that one which failed goes on from there. */
export const restoredWorkspaces = sqliteTable("restored_workspaces", {
  base_commit: text().primaryKey(),
  blob: text().notNull(),
});

export const repositorySplits = sqliteTable("repository_splits", {
  /** In lower case, as GitHub ignores case. */
  repo: text().primaryKey(),
  split: text().$type<Split>().notNull(),
});

/** A request to publish a release. The release exists only once its controls have passed. */
export const publications = sqliteTable("publications", {
  ...idAndTime(),
  name: text().notNull(),
  sealed: integer({ mode: "boolean" }).notNull(),
  partly: integer({ mode: "boolean" }).notNull(),
  unseal: integer({ mode: "boolean" }).notNull(),
  /** The draft held these versions when the curator asked. */
  versions: json<string[]>().notNull(),
  asked_by: text().notNull(),
  account_id: text().references(() => accounts.id),
});

export const publicationColumn = () => integerKeyTo(() => publications.id);

/** One that a control stopped has no row here, since the control's own result says so. */
export const publicationEnds = sqliteTable("publication_ends", {
  publication_id: publicationColumn().primaryKey(),
  /** The release as the API answers with it. Null where it was refused. */
  published: json<unknown>(),
  refusal: text(),
  created_at: createdAt(),
});

/** Every draw is kept, so drawing again until the result looks good shows. */
export const releaseAudits = sqliteTable("release_audits", {
  ...idAndTime(),
  release: textKeyTo(() => releases.name),
  seed: text().notNull(),
  population: integer().notNull(),
  /** Instance ids, in the order drawn. */
  sample: json<string[]>().notNull(),
  drawn_by: text().notNull(),
});

export const auditVerdicts = sqliteTable(
  "audit_verdicts",
  {
    ...idAndTime(),
    audit_id: integerKeyTo(() => releaseAudits.id),
    instance_id: text().notNull(),
    sound: integer({ mode: "boolean" }).notNull(),
    note: text().notNull(),
    auditor: text().notNull(),
  },
  (table) => [index("audit_verdicts_by_audit").on(table.audit_id)],
);

/** A fresh build of what a release holds, and its controls. A check that could not run is only a failed job. */
export const healthChecks = sqliteTable(
  "health_checks",
  {
    ...idAndTime(),
    verification_id: integerKeyTo(() => verifications.id),
    job_id: integer().notNull(),
    verdict: text().$type<Health>().notNull(),
    fault: text().$type<Fault>(),
  },
  (table) => [index("health_checks_by_verification").on(table.verification_id)],
);

export const healthSteps = sqliteTable(
  "health_steps",
  {
    id: serialId(),
    check_id: integerKeyTo(() => healthChecks.id),
    kind: text().$type<StepKind>().notNull(),
    ok: integer({ mode: "boolean" }).notNull(),
    reason: text().notNull(),
    sandbox: text().$type<SandboxKind>().notNull(),
    log_blob: text().notNull(),
    duration_ms: integer().notNull(),
  },
  (table) => [index("health_steps_by_check").on(table.check_id), index("health_steps_by_log").on(table.log_blob)],
);

export const errata = sqliteTable(
  "errata",
  {
    ...idAndTime(),
    instance_id: text().notNull(),
    version: versionColumn(),
    /** Null where a curator wrote it. */
    check_id: integer().references(() => healthChecks.id),
    reason: text().notNull(),
    written_by: text(),
  },
  (table) => [index("errata_by_version").on(table.version)],
);

/** An erratum is open until it has one of these. */
export const erratumEndings = sqliteTable("erratum_endings", {
  erratum_id: integerKeyTo(() => errata.id).primaryKey(),
  /** The check that found it healthy again. Null where a curator withdrew it. */
  check_id: integer().references(() => healthChecks.id),
  reason: text().notNull(),
  written_by: text(),
  created_at: createdAt(),
});

export const guards = sqliteTable("guards", {
  ...idAndTime(),
  /** The folder or URL. */
  place: text().notNull(),
  ref: text().notNull(),
  repo: text().notNull(),
  /** A release's name, or an export's. */
  tests_from: text().notNull(),
  strict: integer({ mode: "boolean" }).notNull(),
  /** The repository's released bugs, as JSON. */
  bugs_blob: text().notNull(),
});

export const guardReports = sqliteTable("guard_reports", {
  guard_id: integerKeyTo(() => guards.id).primaryKey(),
  commit: text().notNull(),
  results: json<GuardResult[]>().notNull(),
  created_at: createdAt(),
});
