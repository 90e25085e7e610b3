import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { and, desc, eq, gt, isNull, or, type SQL } from "drizzle-orm";
import { z } from "zod";
import { accounts, credentials } from "../../../db/schema";
import { writeIfAble } from "../../../db/write-lock";
import { parseInput, Refusal, sha256 } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../context";
import { type CredentialKind, daysFromNow } from "../rules/accounts";
import { type CredentialView, credentialView, type NewTokenView } from "../views/accounts";
import { type Account, findAccount, ownAccount } from "./read";

/** One of OWASP's settings for scrypt. Each hash names its own, so this can be raised. */
const COST = [2 ** 15, 8, 3];
const KEY_BYTES = 32;

function derive(password: string, salt: string, [N = 0, r = 0, p]: readonly number[]): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    // One password can be typed as different code points on different keyboards.
    scrypt(password.normalize("NFKC"), salt, KEY_BYTES, { N, r, p, maxmem: 256 * N * r }, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString("hex");
  return ["scrypt", COST.join(), salt, (await derive(password, salt, COST)).toString("hex")].join("$");
}

/** With no hash it takes just as long, so the time doesn't tell whether an account exists. */
export async function passwordMatches(password: string, hash: string | undefined): Promise<boolean> {
  const [, cost = COST.join(), salt = "", key] = hash?.split("$") ?? [];
  const derived = await derive(password, salt, cost.split(",").map(Number));
  return key !== undefined && timingSafeEqual(derived, Buffer.from(key, "hex"));
}

/** It is too random to guess, so a quick hash is enough to store. */
export function newSecret(kind: string): { secret: string; secret_hash: string } {
  const secret = `bugsmith_${kind}_${randomBytes(32).toString("hex")}`;
  return { secret, secret_hash: sha256(secret) };
}

/** Noting each use would make every read a write. */
const NOTE_USE_EVERY_MS = 5 * 60_000;

const isLive = (): SQL | undefined =>
  and(
    isNull(credentials.revoked_at),
    or(isNull(credentials.expires_at), gt(credentials.expires_at, new Date().toISOString())),
  );

export function issueCredential(
  { db }: Context,
  account: Account,
  fields: Omit<typeof credentials.$inferInsert, "account_id" | "secret_hash">,
): { secret: string; view: CredentialView } {
  const { secret, secret_hash } = newSecret(fields.kind);
  const row = db
    .insert(credentials)
    .values({ ...fields, account_id: account.id, secret_hash })
    .returning()
    .get();
  return { secret, view: credentialView.parse(row) };
}

export function revokeCredentials({ db }: Context, account: Account, condition?: SQL): void {
  db.update(credentials)
    .set({ revoked_at: new Date().toISOString() })
    .where(and(eq(credentials.account_id, account.id), isLive(), condition))
    .run();
}

/** Whose secret this is. It is looked up for each request, so a revocation or a new role holds at once. */
export function identify(
  { db }: Context,
  kind: CredentialKind,
  secret: string,
): { id: number; account: Account } | null {
  const found = db
    .select({ id: credentials.id, last_used_at: credentials.last_used_at, account: accounts })
    .from(credentials)
    .innerJoin(accounts, eq(accounts.id, credentials.account_id))
    .where(
      and(
        eq(credentials.secret_hash, sha256(secret)),
        eq(credentials.kind, kind),
        eq(accounts.disabled, false),
        isLive(),
      ),
    )
    .get();
  if (!found) return null;
  if (!found.last_used_at || Math.abs(Date.now() - Date.parse(found.last_used_at)) > NOTE_USE_EVERY_MS) {
    const used = { last_used_at: new Date().toISOString() };
    writeIfAble(db, () => db.update(credentials).set(used).where(eq(credentials.id, found.id)).run());
  }
  return found;
}

/** The caller's own, unless an admin names another. */
function accountMeant(context: Context, email: string | undefined): Account {
  if (email === undefined) return ownAccount(context);
  if (email.toLowerCase() !== context.actor) authorise(context, "admin");
  return findAccount(context, email);
}

export function listCredentials(context: Context, kind: CredentialKind, email?: string): CredentialView[] {
  authorise(context, "submitter");
  if (email === undefined && context.caller.account_id === null) return [];
  return context.db
    .select()
    .from(credentials)
    .where(and(eq(credentials.account_id, accountMeant(context, email).id), eq(credentials.kind, kind), isLive()))
    .orderBy(desc(credentials.id))
    .all()
    .map((row) => credentialView.parse(row));
}

export const newTokenSchema = z.object({
  name: z
    .string()
    .trim()
    .regex(/^[^\p{Cc}]{1,100}$/u, "must be 1 to 100 characters on one line")
    .describe("What it is for"),
  days: z.int().min(1).max(3650).optional().describe("Without it, the token lasts until it is revoked"),
  email: z.string().optional().describe("An admin may make one for another account"),
});

export function createToken(context: Context, input: unknown): NewTokenView {
  authorise(context, "submitter");
  const { name, days, email } = parseInput(newTokenSchema, input);
  return atomically(context, () => {
    const account = accountMeant(context, email);
    if (account.disabled) throw new Refusal("conflict", `${account.email} is disabled.`);
    const expires_at = days ? daysFromNow(days) : null;
    const { secret, view } = issueCredential(context, account, { kind: "token", name, expires_at });
    audit(context, "token.create", account.email, { id: view.id, name });
    return { ...view, token: secret };
  });
}

export function revokeCredential(context: Context, kind: CredentialKind, id: number): CredentialView {
  authorise(context, "submitter");
  const { role, account_id } = context.caller;
  return atomically(context, () => {
    const found = context.db
      .select()
      .from(credentials)
      .innerJoin(accounts, eq(accounts.id, credentials.account_id))
      .where(and(eq(credentials.id, id), eq(credentials.kind, kind), isLive()))
      .get();
    if (!found || (role !== "admin" && found.accounts.id !== account_id)) {
      throw new Refusal("not_found", `There is no ${kind} ${id} to revoke.`);
    }
    revokeCredentials(context, found.accounts, eq(credentials.id, id));
    audit(context, kind === "token" ? "token.revoke" : "session.end", found.accounts.email, {
      id,
      name: found.credentials.name,
    });
    return credentialView.parse(found.credentials);
  });
}
