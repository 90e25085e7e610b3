import { randomUUID } from "node:crypto";
import { and, eq, isNull, type SQL } from "drizzle-orm";
import { z } from "zod";
import { accounts, invitations } from "../../../db/schema";
import { parseInput, Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../context";
import { emailSchema, newPasswordSchema } from "../rules/accounts/rules";
import { hashPassword } from "../rules/accounts/secrets";
import { type Role, roleSchema } from "../rules/roles";
import type { AccountView } from "../views/accounts";
import { type Account, accountWith, hasAccounts, viewAccount } from "./read";

export const newAccountSchema = z.object({ email: emailSchema, role: roleSchema, password: newPasswordSchema });

export function requireUnused(context: Context, email: string): void {
  if (accountWith(context, email)) throw new Refusal("conflict", `${email} already has an account.`);
}

/** The first account ends solo use, so anyone but an admin would be left with no way to add more. */
export function requireAdminFirst(context: Context, role: Role): void {
  if (role !== "admin" && !hasAccounts(context)) {
    throw new Refusal("conflict", "The first account must be an admin. Add yours first, and then the others.");
  }
}

/** Gives the emails of those that were open. */
export function closeInvitations({ db }: Context, condition: SQL): string[] {
  return db
    .update(invitations)
    .set({ closed_at: new Date().toISOString() })
    .where(and(isNull(invitations.closed_at), condition))
    .returning()
    .all()
    .map(({ email }) => email);
}

export function insertAccount(context: Context, fields: Pick<Account, "email" | "role" | "password_hash">): Account {
  requireUnused(context, fields.email);
  closeInvitations(context, eq(invitations.email, fields.email));
  return context.db
    .insert(accounts)
    .values({ id: randomUUID(), ...fields })
    .returning()
    .get();
}

/** `inAnyOrder` is for the command line, where an admin can always be added later. */
export async function addAccount(context: Context, input: unknown, { inAnyOrder = false } = {}): Promise<AccountView> {
  authorise(context, "admin");
  const { email, role, password } = parseInput(newAccountSchema, input);
  const password_hash = await hashPassword(password);
  return atomically(context, () => {
    if (!inAnyOrder) requireAdminFirst(context, role);
    const account = insertAccount(context, { email, role, password_hash });
    audit(context, "account.add", email, { role });
    return viewAccount(context, account);
  });
}
