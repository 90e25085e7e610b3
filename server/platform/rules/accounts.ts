import { z } from "zod";
import { DAY_MS } from "../../engine/base";

export const roleSchema = z.enum(["submitter", "curator", "admin"]);
export type Role = z.infer<typeof roleSchema>;

/** The least that a caller must be. Each role may do all that the ones before it may. */
export type Access = "public" | Role;

export interface Caller {
  /** Null for someone who has not signed in. */
  role: Role | null;
  /** Null without an account: for the operator, who has the data folder, and for the public. */
  account_id: string | null;
}

export const OPERATOR: Caller = { role: "admin", account_id: null };
export const NOBODY: Caller = { role: null, account_id: null };

export function allows(role: Role | null, least: Access): boolean {
  return least === "public" || (role !== null && roleSchema.options.indexOf(role) >= roleSchema.options.indexOf(least));
}

export const SESSION_DAYS = 30;
export const INVITATION_DAYS = 7;
export const PASSWORD_LENGTH = { least: 8, most: 256 } as const;

/** Wrong passwords allowed in one window. The first is lowest, so that one stranger can't lock an account's owner out. */
export const ATTEMPTS = { accountFromAddress: 5, account: 20, address: 30, windowMs: 15 * 60_000 } as const;

export type CredentialKind = "session" | "token";

export const emailSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .regex(z.regexes.html5Email, "must be an address such as name@example.org");

export const newPasswordSchema = z
  .string()
  .min(PASSWORD_LENGTH.least, `must have at least ${PASSWORD_LENGTH.least} characters`)
  .max(PASSWORD_LENGTH.most, `must have at most ${PASSWORD_LENGTH.most} characters`);

export const daysFromNow = (days: number): string => new Date(Date.now() + days * DAY_MS).toISOString();
