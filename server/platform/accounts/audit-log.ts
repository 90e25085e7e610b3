import { and, desc, eq, gte, lt, lte, or, sql } from "drizzle-orm";
import { z } from "zod";
import { valuesIn } from "../../../db/rows";
import { auditLog } from "../../../db/schema";
import { parseInput } from "../../engine/base";
import { authorise, type Context } from "../context";
import type { AuditView } from "../views/accounts";

const day = z.iso.date("must be a day, such as 2026-03-31");

export const auditFilterSchema = z.object({
  actor: z.string().optional(),
  action: z.string().optional().describe("Such as release.publish, or release for all of its kind"),
  q: z.string().max(500).optional().describe("Text in the subject or the detail"),
  since: day.optional().describe("The first day, in UTC"),
  until: day.optional().describe("The last day"),
  before: z.coerce.number<number>().int().positive().optional(),
  limit: z.coerce.number<number>().int().min(1).max(1000).default(50),
});

export function listAudit(context: Context, filter: unknown): AuditView {
  authorise(context, "admin");
  const { db } = context;
  const { actor, action, q, since, until, before, limit } = parseInput(auditFilterSchema, filter);
  const rows = db
    .select()
    .from(auditLog)
    .where(
      and(
        actor ? eq(auditLog.actor, actor) : undefined,
        action ? or(eq(auditLog.action, action), sql`instr(${auditLog.action}, ${`${action}.`}) = 1`) : undefined,
        q ? sql`instr(lower(${auditLog.subject} || ' ' || ${auditLog.detail}), lower(${q}))` : undefined,
        since ? gte(auditLog.created_at, since) : undefined,
        until ? lte(auditLog.created_at, `${until}T23:59:59.999Z`) : undefined,
        before ? lt(auditLog.id, before) : undefined,
      ),
    )
    .orderBy(desc(auditLog.id))
    .limit(limit + 1)
    .all();
  return {
    entries: rows.slice(0, limit),
    older: rows.length > limit ? (rows[limit - 1]?.id ?? null) : null,
    actors: valuesIn(db, auditLog.actor),
    actions: valuesIn(db, auditLog.action),
  };
}
