import { and, eq, or, sql } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { auditLog, releases } from "../../../db/schema";
import { atomicallyWhenFree, audit, type Context } from "../../platform";

const ACTION = "release.export";
const LOCK_WAIT_MS = 3000;

export function recordExport(
  context: Context,
  name: string,
  detail: { format: string; sha256: string },
): Promise<void> {
  return atomicallyWhenFree(context, AbortSignal.timeout(LOCK_WAIT_MS), () => audit(context, ACTION, name, detail));
}

/** Whether a file or folder with this checksum is one that this installation wrote, and so can write again. */
export function isOwnExport({ db }: Context, sha256: string): boolean {
  const isFrozen = or(...[releases.all_blob, releases.train_blob, releases.test_blob].map((blob) => eq(blob, sha256)));
  const wasWritten = and(eq(auditLog.action, ACTION), sql`${auditLog.detail} ->> '$.sha256' = ${sha256}`);
  return hasRow(db, releases, isFrozen) || hasRow(db, auditLog, wasWritten);
}
