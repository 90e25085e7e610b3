import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Database } from "../../db/open";
import { auditLog } from "../../db/schema";
import { blockAtMost, writeWhenFree } from "../../db/write-lock";
import { Refusal, STEADY_SLACK_MS, steadyNow } from "../engine/base";
import type { BlobStore, Commits, EnginePorts, Housekeeping, Images } from "../engine/ports";
import type { JobLogs } from "./blobs/files";
import type { Config } from "./config";
import type { Logger } from "./logger";
import { type Access, allows, type Caller } from "./rules/accounts";

/** What a feature needs of one that comes after it. Each adds its own in its `needs.ts`, and `main/wiring.ts` meets them. */
// biome-ignore lint/suspicious/noEmptyInterface: the features add its members.
export interface Later {}

/** What every service is given. */
export interface Context {
  config: Config;
  db: Database;
  blobs: BlobStore;
  jobLogs: JobLogs;
  stages: readonly ListedStage[];
  later: Later;
  /** Silent, except in `serve` and `worker`. */
  log: Logger;
  /** Who reviews and the audit log name: an account's email, or the operator's login. */
  actor: string;
  caller: Caller;
  /** The worker that gets the jobs queued through this context. A command runs its own, with its own settings. */
  reserveFor: string | null;
  /** Tells the API that a rule has been applied and met. */
  onAuthorised?(): void;
}

/** The first line of every service that a request can reach. */
export function authorise({ caller, onAuthorised }: Context, least: Access): void {
  if (!allows(caller.role, least)) {
    throw caller.role === null
      ? new Refusal("signed_out", "Sign in first.")
      : new Refusal("forbidden", `This is for ${least}s, and you are a ${caller.role}.`);
  }
  onAuthorised?.();
}

export const isCurator = ({ caller }: Context): boolean => allows(caller.role, "curator");

/** It is the caller's own, or the caller is a curator. */
export const mayManage = (context: Context, { account_id }: { account_id: string | null }): boolean =>
  isCurator(context) || (account_id !== null && account_id === context.caller.account_id);

/** Takes the write lock at the start, so that what was read still holds when it is written. */
export function atomically<Result>(context: Context, work: () => Result): Result {
  return context.db.$client.transaction(work).immediate();
}

/** As `atomically`, but the process goes on with other things while another has the write lock. */
export function atomicallyWhenFree<Result>(context: Context, signal: AbortSignal, work: () => Result): Promise<Result> {
  return writeWhenFree(context.db, signal, () => atomically(context, work));
}

const REQUEST_WAITS_MS = 5000;
const REQUEST_BLOCKS_MS = 1000;

/** Throws as a write would, if another process keeps the write lock for longer than a request should wait. */
export function untilWritable(context: Context): Promise<void> {
  return atomicallyWhenFree(context, AbortSignal.timeout(REQUEST_WAITS_MS), () => {});
}

/** For the web process, whose requests wait in `untilWritable`. They block only if the lock is taken just after. */
export function blockBriefly({ db }: Context): void {
  blockAtMost(db, REQUEST_BLOCKS_MS);
}

/** Call it in the transaction that makes the change. */
export function audit(
  context: Context,
  action: string,
  subject: string | number,
  detail: Record<string, unknown> = {},
): void {
  context.db
    .insert(auditLog)
    .values({ actor: context.actor, action, subject: String(subject), detail })
    .run();
}

/**
 * All that a stage may touch while it runs. There is no database here, so it runs the same on any machine.
 * A feature adds its own ports in its `needs.ts`.
 */
export interface Ports extends EnginePorts {
  commits: Commits;
  downloadFile(url: string, limit: number, signal: AbortSignal): Promise<Uint8Array>;

  images: Images;
  housekeeping: Housekeeping;
  /** Whether the disks of the data folder and of temporary files can take a job. */
  hasRoom(): boolean;
}

/** This is `liesAhead` for a column. */
export const isAhead = (deadline: SQLWrapper, longestMs: number, now = steadyNow()): SQL =>
  sql`(${deadline} > ${now} and ${deadline} <= ${now + longestMs + STEADY_SLACK_MS})`;

/** A reading of the steady clock lies within the last so many milliseconds. 0 stands for never. */
export const isRecent = (reading: SQLWrapper, milliseconds: number, now = steadyNow()): SQL =>
  sql`(${reading} > ${Math.max(now - milliseconds, 0)} and ${reading} <= ${now + STEADY_SLACK_MS})`;
