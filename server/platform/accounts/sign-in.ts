import { and, desc, eq, not, type SQL } from "drizzle-orm";
import { z } from "zod";
import { passwordAttempts } from "../../../db/schema";
import { parseInput, plural, Refusal, sha256, steadyNow, Throttled } from "../../engine/base";
import { atomically, audit, authorise, type Context, isRecent, untilWritable } from "../context";
import { ATTEMPTS, daysFromNow, PASSWORD_LENGTH, SESSION_DAYS } from "../rules/accounts";
import type { MeView } from "../views/accounts";
import { issueCredential, passwordMatches, revokeCredential } from "./credentials";
import { type Account, accountWith, actingAs, getMe } from "./read";

const isAt = (email: string): SQL => eq(passwordAttempts.email_hash, sha256(email));

export function forgetAttempts({ db }: Context, email: string, condition?: SQL): void {
  db.delete(passwordAttempts)
    .where(and(isAt(email), condition))
    .run();
}

/** Counted before the slow check, so that guesses sent all at once can't pass the limit. */
function countAttempt(context: Context, email: string, address: string): void {
  const { db } = context;
  const now = steadyNow();
  const counts = isRecent(passwordAttempts.at, ATTEMPTS.windowMs, now);
  const isFrom = eq(passwordAttempts.address, address);
  const freeAt = (condition: SQL | undefined, most: number): number => {
    const counted = db.select().from(passwordAttempts).where(and(counts, condition));
    const oldest = counted.orderBy(desc(passwordAttempts.id)).limit(most).all()[most - 1];
    return oldest ? oldest.at + ATTEMPTS.windowMs : 0;
  };
  atomically(context, () => {
    const until = Math.max(
      freeAt(and(isAt(email), isFrom), ATTEMPTS.accountFromAddress),
      freeAt(isAt(email), ATTEMPTS.account),
      freeAt(isFrom, ATTEMPTS.address),
    );
    if (until > now) {
      const minutes = plural(Math.ceil((until - now) / 60_000), "minute");
      throw new Throttled(Math.ceil((until - now) / 1000), `Too many wrong passwords. Try again in ${minutes}.`);
    }
    db.delete(passwordAttempts).where(not(counts)).run();
    db.insert(passwordAttempts)
      .values({ email_hash: sha256(email), address, at: now })
      .run();
  });
}

/** An unknown email is counted, timed and answered just as a wrong password is. */
export async function checkPassword(
  context: Context,
  { email, password }: { email: string; password: string },
  address: string,
): Promise<Account | null> {
  countAttempt(context, email, address);
  const hash = accountWith(context, email)?.password_hash;
  const matches = await passwordMatches(password, hash);
  await untilWritable(context);
  // Read again, since an admin may have acted in the meantime.
  const account = accountWith(context, email);
  if (!matches || !account || account.disabled || account.password_hash !== hash) return null;
  forgetAttempts(context, email, eq(passwordAttempts.address, address));
  return account;
}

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
