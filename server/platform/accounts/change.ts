import { eq } from "drizzle-orm";
import { z } from "zod";
import { accounts, invitations, reviewPlaces } from "../../../db/schema";
import { parseInput, Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../context";
import { allows, roleSchema } from "../rules/roles";
import type { AccountView } from "../views/accounts";
import { closeInvitations } from "./add";
import { revokeCredentials } from "./credentials";
import { findAccount, listAdmins, viewAccount } from "./read";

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
export function freePlaces({ db }: Context, reviewer: string): void {
  db.update(reviewPlaces).set({ lease_until: 0, assigned_by: null }).where(eq(reviewPlaces.reviewer, reviewer)).run();
}
