import { z } from "zod";
import { DAY_MS } from "../../../engine/base";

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
