import { z } from "zod";
import { parseInput, Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../context";
import { daysFromNow, PASSWORD_LENGTH, SESSION_DAYS } from "../rules/accounts/rules";
import type { MeView } from "../views/accounts";
import { checkPassword } from "./attempts";
import { issueCredential, revokeCredential } from "./credentials";
import { type Account, actingAs, getMe } from "./read";

export const signInSchema = z.object({
  email: z.string().trim().toLowerCase().max(254),
  password: z.string().max(PASSWORD_LENGTH.most),
});

export interface NewSession {
  secret: string;
  me: MeView;
}

export function startSession(context: Context, account: Account, address: string): NewSession {
  const own = actingAs(context, account);
  const { secret, view } = issueCredential(own, account, {
    kind: "session",
    name: address,
    expires_at: daysFromNow(SESSION_DAYS),
  });
  audit(own, "session.start", account.email, { id: view.id, address });
  return { secret, me: getMe(own) };
}

export async function signIn(context: Context, input: unknown, address: string): Promise<NewSession> {
  authorise(context, "public");
  const account = await checkPassword(context, parseInput(signInSchema, input), address);
  if (!account) throw new Refusal("signed_out", "The email or the password is wrong.");
  return atomically(context, () => startSession(context, account, address));
}

export function signOut(context: Context, sessionId: number | null): void {
  authorise(context, "public");
  if (sessionId !== null) revokeCredential(context, "session", sessionId);
}
