import { z } from "zod";
import { HOUR_MS, Refusal } from "../../engine/base";
import { problemSchema, savedImageSchema, sha256Schema } from "../../engine/task";

/** What a data folder and a backup hold. */
export const FILES = {
  database: "bugsmith.db",
  blobs: "blobs",
  jobLogs: "job-logs",
  /** The connected models and their keys. No backup holds it. */
  connections: "connections.json",
  /** Held by a collection or a backup, so that only one of them runs. */
  lock: "collection.lock",
  unreferenced: "unreferenced.json",
  /** There from the start of a restore until its end. */
  restoring: "restoring.lock",
  /** A backup's database has another name, so that a backup is never opened, and changed, as a data folder. */
  backedUpDatabase: "database.sqlite",
  manifest: "backup.json",
} as const;

/** Far longer than any job or upload holds a blob before a row refers to it. */
export const GRACE_MS = 24 * HOUR_MS;

export const JOB_LOG_DAYS = 30;

export interface StoredFile {
  name: string;
  bytes: number;
  /** When it was last written, or put again. */
  usedAt: number;
}

/**
 * The grace runs from when a blob was last needed, not from when it was written: a job may have read an old one's
 * name from a row that has since changed, and be about to store it.
 */
export function isPastGrace({ usedAt }: StoredFile, unreferencedSince: number, now: number): boolean {
  return Math.max(usedAt, unreferencedSince) <= now - GRACE_MS;
}

/** Every later format keeps these two, so that this version can tell that it is too old. */
export const backupVersionSchema = z.object({ format: z.int(), migrations: z.int() });

export const BACKUP_FORMAT = 1;

export const manifestSchema = backupVersionSchema.extend({
  created_at: z.string(),
  database_sha256: sha256Schema,
  releases: z.int(),
  /** What a check of it found when it was made. */
  problems: z.array(problemSchema),
  blobs: z.array(sha256Schema),
  archives: z.array(savedImageSchema).default([]),
});
export type Manifest = z.infer<typeof manifestSchema>;

export const noDatabaseIn = (dataDir: string): Refusal =>
  new Refusal(
    "not_found",
    `${dataDir} has no database. Name the data folder with --data, or begin one there with serve, starter, reproduce or import.`,
  );

/** What is set in the browser, and so is kept in the data folder. */
export interface Setting<Value> {
  name: string;
  initial: Value;
}
