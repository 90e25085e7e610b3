import { type Database, transact } from "../../db/open";
import { auditLog } from "../../db/schema";
import type { Config } from "../config";
import type { BlobStore } from "../ports/blob-store";
import type { JobLogs } from "../ports/job-logs";

/** What every service is given. */
export interface Context {
  config: Config;
  db: Database;
  blobs: BlobStore;
  jobLogs: JobLogs;
  actor: string;
  /** The worker that gets the jobs queued through this context. A command runs its own, with its own settings. */
  reserveFor: string | null;
}

export function atomically<Result>(context: Context, work: () => Result): Result {
  return transact(context.db, work);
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
