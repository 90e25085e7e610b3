import { insertAccount } from "../../server/platform/accounts/change";
import { hashPassword, issueCredential } from "../../server/platform/accounts/credentials";
import type { Context } from "../../server/platform/context";
import type { Role } from "../../server/platform/rules/accounts";
import { bearer, PASSWORD } from "../support/accounts";

const password_hash = await hashPassword(PASSWORD);

/** An account with a token and a session, made in this process so that no password has to be hashed again. */
export function member(context: Context, role: Role, name: string = role) {
  const account = insertAccount(context, { email: `${name}@example.test`, role, password_hash });
  const secretOf = (kind: "token" | "session") => issueCredential(context, account, { kind, name: "test" }).secret;
  return {
    email: account.email,
    token: bearer(secretOf("token")),
    session: { cookie: `bugsmith_session=${secretOf("session")}` },
  };
}
