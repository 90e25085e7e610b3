import { randomUUID } from "node:crypto";
import { and, eq, isNull, ne, type SQL } from "drizzle-orm";
import { z } from "zod";
import { accounts, credentials, invitations, reviewPlaces } from "../../../db/schema";
import { parseInput, Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../context";
import { allows, emailSchema, newPasswordSchema, PASSWORD_LENGTH, type Role, roleSchema } from "../rules/accounts";
import type { AccountView } from "../views/accounts";
import { hashPassword, revokeCredentials } from "./credentials";
import { type Account, accountWith, findAccount, hasAccounts, listAdmins, ownAccount, viewAccount } from "./read";
import { checkPassword, forgetAttempts } from "./sign-in";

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

export const accountChangeSchema = z.object({
  email: z.string(),
  role: roleSchema.optional(),
  disabled: z.boolean().optional().describe("Disabling ends its sessions and revokes its tokens"),
});

export function changeAccount(context: Context, input: unknown): AccountView {
  authorise(context, "admin");
  const change = parseInput(accountChangeSchema, input);
  return atomically(context, () => {
    const account = findAccount(context, change.email);
    const { email } = account;
    const { role = account.role, disabled = account.disabled } = change;
    if (role === account.role && disabled === account.disabled) return viewAccount(context, account);

    const admins = listAdmins(context);
    if (admins.includes(email) && (disabled || role !== "admin")) {
      if (admins.length === 1) {
        throw new Refusal("conflict", `${email} is the last admin. Make someone else an admin first.`);
      }
      // They have seen these links, and could come back through one.
      for (const invited of closeInvitations(context, eq(invitations.invited_by, email))) {
        audit(context, "invitation.revoke", invited);
      }
    }

    context.db.update(accounts).set({ role, disabled }).where(eq(accounts.id, account.id)).run();
    if (disabled) revokeCredentials(context, account);
    if (disabled || !allows(role, "curator")) freePlaces(context, email);
    if (role !== account.role) audit(context, "account.change_role", email, { from: account.role, to: role });
    if (disabled !== account.disabled) audit(context, disabled ? "account.disable" : "account.enable", email);
    return viewAccount(context, account);
  });
}

/** For someone who can no longer review. Their drafts stay. */
function freePlaces({ db }: Context, reviewer: string): void {
  db.update(reviewPlaces).set({ lease_until: 0, assigned_by: null }).where(eq(reviewPlaces.reviewer, reviewer)).run();
}

export const passwordChangeSchema = z.object({
  current: z.string().max(PASSWORD_LENGTH.most),
  password: newPasswordSchema,
});

/** Signs the account out everywhere else. Its tokens stay. */
export async function changePassword(
  context: Context,
  input: unknown,
  { address, sessionId }: { address: string; sessionId: number | null },
): Promise<AccountView> {
  authorise(context, "submitter");
  const { current, password } = parseInput(passwordChangeSchema, input);
  const account = await checkPassword(context, { email: ownAccount(context).email, password: current }, address);
  if (!account) throw new Refusal("bad_input", "The current password is wrong.");
  const password_hash = await hashPassword(password);
  return atomically(context, () => {
    if (ownAccount(context).password_hash !== account.password_hash) {
      throw new Refusal("conflict", "The password has just been changed by someone else.");
    }
    context.db.update(accounts).set({ password_hash }).where(eq(accounts.id, account.id)).run();
    revokeCredentials(context, account, and(eq(credentials.kind, "session"), ne(credentials.id, sessionId ?? 0)));
    audit(context, "account.change_password", account.email);
    return viewAccount(context, account);
  });
}

export const passwordResetSchema = z.object({ email: z.string(), password: newPasswordSchema });

/** For an account that is lost or stolen, so its sessions and its tokens all end. */
export async function resetPassword(context: Context, input: unknown): Promise<AccountView> {
  authorise(context, "admin");
  const { email, password } = parseInput(passwordResetSchema, input);
  const account = findAccount(context, email);
  const password_hash = await hashPassword(password);
  return atomically(context, () => {
    context.db.update(accounts).set({ password_hash }).where(eq(accounts.id, account.id)).run();
    revokeCredentials(context, account);
    forgetAttempts(context, account.email);
    audit(context, "account.reset_password", account.email);
    return viewAccount(context, account);
  });
}
