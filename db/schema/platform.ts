import { sql } from "drizzle-orm";
import { index, integer, primaryKey, real, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Cause } from "../../server/engine/base";
import type { CallOutcome, SandboxStatus } from "../../server/engine/task";
import type {
  CredentialKind,
  DeliveryFailure,
  DeliveryState,
  EventType,
  JobKind,
  JobState,
  Role,
} from "../../server/platform/rules";
import { createdAt, idAndTime, json, serialId, textKeyTo } from "./columns";

/** An account is disabled and never deleted, so the evidence that names it keeps its meaning. */
export const accounts = sqliteTable("accounts", {
  id: text().primaryKey(),
  /** In lower case. */
  email: text().notNull().unique(),
  role: text().$type<Role>().notNull(),
  password_hash: text().notNull(),
  disabled: integer({ mode: "boolean" }).notNull().default(false),
  created_at: createdAt(),
});

/** Browsers' sessions and API tokens. */
export const credentials = sqliteTable(
  "credentials",
  {
    ...idAndTime(),
    kind: text().$type<CredentialKind>().notNull(),
    account_id: textKeyTo(() => accounts.id),
    secret_hash: text().notNull().unique(),
    /** What a token is for, or the address that a session began from. */
    name: text().notNull(),
    last_used_at: text(),
    expires_at: text(),
    revoked_at: text(),
  },
  (table) => [index("credentials_by_account").on(table.account_id)],
);

export const invitations = sqliteTable("invitations", {
  ...idAndTime(),
  email: text().notNull(),
  role: text().$type<Role>().notNull(),
  secret_hash: text().notNull().unique(),
  invited_by: text().notNull(),
  expires_at: text().notNull(),
  /** When it was accepted or revoked. */
  closed_at: text(),
});

/** Recent tries at a password that were wrong, or are still being checked. */
export const passwordAttempts = sqliteTable("password_attempts", {
  id: serialId(),
  /** Hashed, because people type passwords into the wrong field. */
  email_hash: text().notNull(),
  address: text().notNull(),
  at: integer().notNull(),
});

export const jobs = sqliteTable(
  "jobs",
  {
    ...idAndTime(),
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
    started_at: text(),
    /** The same moment on the steady clock, from which `started_at` is put right when the job ends. */
    started_steady: integer(),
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
  ...idAndTime(),
  actor: text().notNull(),
  action: text().notNull(),
  subject: text().notNull(),
  detail: json<Record<string, unknown>>().notNull(),
});

export const modelCalls = sqliteTable(
  "model_calls",
  {
    ...idAndTime(),
    /** Null for a test of the connection. */
    job_id: integer().references(() => jobs.id),
    question_key: text().notNull(),
    /** Given by a worker on another machine, which may have to send a call twice. */
    call_key: text(),
    prompt_version: text().notNull(),
    endpoint: text().notNull(),
    model_asked: text().notNull(),
    model: text(),
    request_blob: text().notNull(),
    response_blob: text(),
    reply_blob: text(),
    outcome: text().$type<CallOutcome>().notNull(),
    error: text(),
    input_tokens: integer(),
    output_tokens: integer(),
    cost_usd: real(),
    counted_tokens: integer().notNull(),
    counted_usd: real().notNull(),
    duration_ms: integer().notNull(),
  },
  (table) => [
    index("model_calls_by_job").on(table.job_id),
    index("model_calls_by_time").on(table.created_at),
    uniqueIndex("model_calls_once").on(table.call_key),
  ],
);

/** The repositories and archives that requests have named. One that no admin has named must lead to a public address. */
export const namedPlaces = sqliteTable("named_places", {
  place: text().primaryKey(),
  by_admin: integer({ mode: "boolean" }).notNull(),
});

/** The outbox. A row is written in the transaction of its event. */
export const deliveries = sqliteTable(
  "deliveries",
  {
    ...idAndTime(),
    /** The same on every attempt. It is random, as `id` would repeat after a restore. */
    event_id: text().notNull(),
    type: text().$type<EventType>().notNull(),
    data: json<Record<string, unknown>>().notNull(),
    state: text().$type<DeliveryState>().notNull().default("waiting"),
    /** When the next attempt is due, in milliseconds. An attempt under way puts it off, which is its lease. */
    due_at: integer().notNull().default(0),
    failures: json<DeliveryFailure[]>().notNull(),
    ended_at: text(),
  },
  (table) => [index("deliveries_by_turn").on(table.state, table.due_at)],
);

/** A mark's key is the id of a candidate or an instance, a setting's name, or else empty. */
export type Topic = "candidate" | "instance" | "setting" | "release" | "size" | "board";

/**
 * What has changed, for the caches in each process's memory. Only triggers write it, so no writer can forget to. A new
 * mark replaces the one with the same key, so the table doesn't grow with use.
 */
export const changeMarks = sqliteTable(
  "change_marks",
  { id: serialId(), topic: text().$type<Topic>().notNull(), key: text().notNull() },
  (table) => [uniqueIndex("change_marks_by_key").on(table.topic, table.key)],
);
