import { and, desc, eq, gte, inArray, lt, lte, max, or, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { hasRow, valuesIn } from "../../../db/rows";
import { accounts, auditLog, credentials } from "../../../db/schema";
import { orNotFound, parseInput, Refusal } from "../../engine/base";
import { authorise, type Context } from "../context";
import type { Role } from "../rules/accounts";
import type { AccountView, AuditLogView, MeView } from "../views/accounts";

export type Account = typeof accounts.$inferSelect;

export function hasAccounts({ db }: Context): boolean {
  return hasRow(db, accounts);
}

export function accountWith({ db }: Context, email: string): Account | undefined {
  return db.select().from(accounts).where(eq(accounts.email, email.trim().toLowerCase())).get();
}

export function findAccount(context: Context, email: string): Account {
  return orNotFound(accountWith(context, email), `account for ${email}`);
}

export function ownAccount(context: Context): Account {
  if (context.caller.account_id === null) throw new Refusal("conflict", "The operator has no account.");
  return findAccount(context, context.actor);
}

/** The same context, acting as this account. */
export function actingAs(context: Context, { id, email, role }: Account): Context {
  return { ...context, actor: email, caller: { role, account_id: id } };
}

function activeEmails({ db }: Context, roles: Role[]): string[] {
  return valuesIn(db, accounts.email, and(eq(accounts.disabled, false), inArray(accounts.role, roles)));
}

export const listAdmins = (context: Context): string[] => activeEmails(context, ["admin"]);

/** The emails of all who may review. */
export const listCurators = (context: Context): string[] => activeEmails(context, ["curator", "admin"]);

function views({ db }: Context, condition?: SQL): AccountView[] {
  const { email, role, disabled, created_at } = accounts;
  return db
    .select({ email, role, disabled, created_at, last_seen_at: max(credentials.last_used_at) })
    .from(accounts)
    .leftJoin(credentials, eq(credentials.account_id, accounts.id))
    .where(condition)
    .groupBy(accounts.id)
    .orderBy(disabled, email)
    .all();
}

export function viewAccount(context: Context, { id }: Account): AccountView {
  return views(context, eq(accounts.id, id))[0] as AccountView;
}

export function listAccounts(context: Context): AccountView[] {
  authorise(context, "admin");
  return views(context);
}

export function getMe(context: Context): MeView {
  authorise(context, "public");
  const { role, account_id } = context.caller;
  return {
    role,
    email: account_id === null ? null : context.actor,
    actor: role === null ? null : context.actor,
    solo: role !== null && account_id === null,
  };
}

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

export function listAudit(context: Context, filter: unknown): AuditLogView {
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
