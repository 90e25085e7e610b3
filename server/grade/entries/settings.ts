import { and, eq, getTableColumns, isNull, sql } from "drizzle-orm";
import { entries, submissions, withdrawals } from "../../../db/schema";
import { audit, type Context } from "../../platform";
import { IS_WITHDRAWN } from "./visibility";

export type Upload = typeof submissions.$inferSelect & { withdrawn: boolean };
export type Settings = Omit<typeof entries.$inferSelect, "name">;

/** What was uploaded under a name, in any letter case, oldest first. */
export function uploadsNamed({ db }: Context, name: string): Upload[] {
  const isUpload = and(isNull(submissions.control), isNull(submissions.carried_from));
  return db
    .select({ ...getTableColumns(submissions), withdrawn: sql`${IS_WITHDRAWN}`.mapWith(Boolean) })
    .from(submissions)
    .where(and(isUpload, sql`lower(${submissions.name}) = lower(${name})`))
    .orderBy(submissions.id)
    .all();
}

export function settingsOf({ db }: Context, name: string): Settings {
  const row = db.select().from(entries).where(eq(entries.name, name)).get();
  return { private: row?.private ?? false, training_cutoff: row?.training_cutoff ?? null };
}

/** What is undefined stays as it is. */
export function changeSettings(context: Context, name: string, change: Partial<Settings>): void {
  const before = settingsOf(context, name);
  const { private: isPrivate = before.private, training_cutoff = before.training_cutoff } = change;
  if (isPrivate === before.private && training_cutoff === before.training_cutoff) return;
  const after = { private: isPrivate, training_cutoff };
  context.db
    .insert(entries)
    .values({ name, ...after })
    .onConflictDoUpdate({ target: entries.name, set: after })
    .run();
  audit(context, "entry.change", name, after);
}

export function setWithdrawn(context: Context, uploads: readonly Upload[], withdrawn: boolean): void {
  const { db } = context;
  for (const { id, name } of uploads.filter((upload) => upload.withdrawn !== withdrawn)) {
    if (withdrawn) db.insert(withdrawals).values({ submission_id: id }).run();
    else db.delete(withdrawals).where(eq(withdrawals.submission_id, id)).run();
    audit(context, withdrawn ? "submission.withdraw" : "submission.restore", id, { name });
  }
}
