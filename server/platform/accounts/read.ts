import { and, eq, inArray, max, type SQL } from "drizzle-orm";
import { hasRow, valuesIn } from "../../../db/rows";
import { accounts, credentials } from "../../../db/schema";
import { orNotFound, Refusal } from "../../engine/base";
import { authorise, type Context } from "../context";
import type { Role } from "../rules/accounts";
import type { AccountView, MeView } from "../views/accounts";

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
