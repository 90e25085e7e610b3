import { sql } from "drizzle-orm";
import { index, integer, primaryKey, real, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Cause } from "../../server/domain/errors";
import type { SandboxStatus } from "../../server/domain/sandbox-status";
import type { JobKind, JobState } from "../../server/domain/states";
import { createdAt, json, serialId } from "./columns";

export const jobs = sqliteTable(
  "jobs",
  {
    id: serialId(),
    kind: text().$type<JobKind>().notNull(),
    /** What it works on, by its stage's schema: an id as it is, or JSON. */
    subject: text().notNull(),
    /** What it was asked for, such as "candidate:ID". A job that follows another stays in its batch. */
    batch: text().notNull(),
    title: text().notNull(),
    /** Lower goes first. */
    priority: integer().notNull(),
    /** Within a priority, lower goes first. */
    turn: integer().notNull().default(0),
    state: text().$type<JobState>().notNull().default("queued"),
    attempts: integer().notNull().default(0),
    run_after: integer().notNull().default(0),
    /** While it is queued, a lease reserves it for the command that asked for it. */
    lease_owner: text(),
    lease_until: integer().notNull().default(0),
    /** The name of the worker on another machine that had its last attempt. */
    worker: text(),
    step: text(),
    progress: real().notNull().default(0),
    cause: text().$type<Cause>(),
    error: text(),
    created_at: createdAt(),
    started_at: text(),
    finished_at: text(),
  },
  (table) => [
    index("jobs_by_turn").on(table.state, table.priority, table.turn, table.id, table.kind),
    index("jobs_queued_by_batch").on(table.state, table.batch, table.priority, table.turn).where(sql`state = 'queued'`),
    index("jobs_by_owner").on(table.lease_owner, table.state),
    index("jobs_by_subject").on(table.kind, table.subject),
    index("jobs_judged_by_end").on(table.kind, table.finished_at).where(sql`kind = 'judge'`),
    index("jobs_by_batch").on(table.batch),
    index("jobs_not_done").on(table.state, table.kind).where(sql`state <> 'done'`),
    uniqueIndex("jobs_once_at_a_time")
      .on(table.kind, table.subject, table.batch)
      .where(sql`state in ('queued', 'running', 'paused')`),
  ],
);

export const workers = sqliteTable("workers", {
  id: text().primaryKey(),
  seen_at: integer().notNull(),
  /** Null until the worker has looked for an engine. */
  sandbox: json<SandboxStatus>(),
  /** Null unless it hands jobs to other machines. */
  reaches_redis: integer({ mode: "boolean" }),
});

/** Each running process of a worker on another machine, as of its last heartbeat. */
export const remoteWorkers = sqliteTable("remote_workers", {
  id: text().primaryKey(),
  name: text().notNull(),
  slots: integer().notNull(),
  sandbox: json<SandboxStatus>(),
  model: text(),
  reaches_redis: integer({ mode: "boolean" }).notNull(),
  seen_at: integer().notNull(),
  created_at: createdAt(),
});

/** Where each environment has run. It is only a hint: an image that is gone is built again. */
export const workerImages = sqliteTable(
  "worker_images",
  { environment: text().notNull(), worker: text().notNull() },
  (table) => [primaryKey({ columns: [table.environment, table.worker] })],
);

export const settings = sqliteTable("settings", {
  name: text().primaryKey(),
  value: json<unknown>().notNull(),
});

export const auditLog = sqliteTable("audit_log", {
  id: serialId(),
  actor: text().notNull(),
  action: text().notNull(),
  subject: text().notNull(),
  detail: json<Record<string, unknown>>().notNull(),
  created_at: createdAt(),
});
