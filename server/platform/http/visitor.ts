import { timingSafeEqual } from "node:crypto";
import { getCookie, setCookie } from "@orpc/server/helpers";
import { DAY_MS, sha256 } from "../../engine/base";
import { identify } from "../accounts/credentials";
import { actingAs, hasAccounts } from "../accounts/read";
import type { Config } from "../config";
import type { Context } from "../context";
import { NOBODY, SESSION_DAYS } from "../rules/accounts";

/** The web server writes the client's address here, over anything that was sent. */
export const ADDRESS_HEADER = "x-bugsmith-address";

/** What is known of a request's sender beside their role, and the headers to answer them with. */
export interface Visitor {
  address: string;
  origin: string;
  sessionId: number | null;
  hasBadToken: boolean;
  replyHeaders: Headers;
}

const isSecure = ({ publicUrl }: Config): boolean => publicUrl?.startsWith("https:") ?? false;

// The prefix keeps a neighbouring subdomain from planting its own session.
const cookieName = (config: Config): string => `${isSecure(config) ? "__Host-" : ""}bugsmith_session`;

/** Null takes the cookie away. */
export function setSessionCookie(headers: Headers, config: Config, secret: string | null): void {
  setCookie(headers, cookieName(config), secret ?? "", {
    httpOnly: true,
    sameSite: "lax",
    secure: isSecure(config),
    maxAge: secret ? (SESSION_DAYS * DAY_MS) / 1000 : 0,
  });
}

/** A server that others can reach is never solo, whatever becomes of its accounts. */
export function isSolo(operator: Context, bindsBeyondLoopback: boolean): boolean {
  return !bindsBeyondLoopback && operator.config.publicUrl === null && !hasAccounts(operator);
}

/** Who sent a request: the operator in solo use, else the owner of its token or its session, else nobody. */
export function recognise(
  operator: Context,
  bindsBeyondLoopback: boolean,
  headers: Headers,
): { services: Context; visitor: Visitor } {
  const visitor: Visitor = {
    address: headers.get(ADDRESS_HEADER) ?? "unknown",
    origin: `http://${headers.get("host")}`,
    sessionId: null,
    hasBadToken: false,
    replyHeaders: new Headers(),
  };
  if (isSolo(operator, bindsBeyondLoopback)) return { services: operator, visitor };

  const token = /^Bearer\b *(.*)/i.exec(headers.get("authorization") ?? "")?.[1];
  const hasToken = token !== undefined;
  const secret = token ?? getCookie(headers, cookieName(operator.config));
  const found = secret ? identify(operator, hasToken ? "token" : "session", secret) : null;
  return {
    services: found ? actingAs(operator, found.account) : { ...operator, actor: "nobody", caller: NOBODY },
    visitor: { ...visitor, sessionId: found && !hasToken ? found.id : null, hasBadToken: hasToken && !found },
  };
}

/** Whether an Authorization header holds a token from the settings. */
export function bears(authorization: string | null | undefined, token: string | null): boolean {
  const digest = (text: string): Buffer => Buffer.from(sha256(text));
  return token !== null && timingSafeEqual(digest(authorization ?? ""), digest(`Bearer ${token}`));
}
