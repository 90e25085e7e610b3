import { z } from "zod";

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
