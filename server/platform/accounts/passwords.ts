import { and, eq, ne } from "drizzle-orm";
import { z } from "zod";
import { accounts, credentials } from "../../../db/schema";
import { parseInput, Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../context";
import { newPasswordSchema, PASSWORD_LENGTH } from "../rules/accounts/rules";
import { hashPassword } from "../rules/accounts/secrets";
import type { AccountView } from "../views/accounts";
import { checkPassword, forgetAttempts } from "./attempts";
import { revokeCredentials } from "./credentials";
import { findAccount, ownAccount, viewAccount } from "./read";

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
