import { and, desc, eq, gt, isNull, type SQL } from "drizzle-orm";
import { z } from "zod";
import { invitations } from "../../../db/schema";
import { parseInput, pick, Refusal, sha256 } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../context";
import { daysFromNow, emailSchema, INVITATION_DAYS, newPasswordSchema, roleSchema } from "../rules/accounts";
import { type InvitationView, invitationView, type NewInvitationView, type OfferView } from "../views/accounts";
import { closeInvitations, insertAccount, requireAdminFirst, requireUnused } from "./change";
import { hashPassword, newSecret } from "./credentials";
import { actingAs } from "./read";
import { type NewSession, startSession } from "./sign-in";

function openInvitations({ db }: Context, condition?: SQL): InvitationView[] {
  return db
    .select()
    .from(invitations)
    .where(and(isNull(invitations.closed_at), gt(invitations.expires_at, new Date().toISOString()), condition))
    .orderBy(desc(invitations.id))
    .all()
    .map((row) => invitationView.parse(row));
}

export function listInvitations(context: Context): InvitationView[] {
  authorise(context, "admin");
  return openInvitations(context);
}

export const newInvitationSchema = z.object({
  email: emailSchema,
  role: roleSchema,
  days: z.int().min(1).max(90).default(INVITATION_DAYS),
});

/** Replaces any earlier link for that email. `origin` is where it leads unless a public URL is set. */
export function invite(context: Context, input: unknown, origin: string): NewInvitationView {
  authorise(context, "admin");
  const { email, role, days } = parseInput(newInvitationSchema, input);
  return atomically(context, () => {
    requireAdminFirst(context, role);
    requireUnused(context, email);
    closeInvitations(context, eq(invitations.email, email));
    const { secret, secret_hash } = newSecret("invitation");
    const row = context.db
      .insert(invitations)
      .values({ email, role, secret_hash, invited_by: context.actor, expires_at: daysFromNow(days) })
      .returning()
      .get();
    audit(context, "invitation.create", email, { role, days });
    // A browser doesn't send what follows the #, so no proxy logs it.
    return { ...invitationView.parse(row), link: `${context.config.publicUrl ?? origin}/invitation#${secret}` };
  });
}

export function revokeInvitation(context: Context, id: number): InvitationView {
  authorise(context, "admin");
  return atomically(context, () => {
    const [invitation] = openInvitations(context, eq(invitations.id, id));
    if (!invitation) throw new Refusal("not_found", `There is no open invitation ${id}.`);
    closeInvitations(context, eq(invitations.id, id));
    audit(context, "invitation.revoke", invitation.email);
    return invitation;
  });
}

function findBySecret(context: Context, secret: string): InvitationView {
  const [invitation] = openInvitations(context, eq(invitations.secret_hash, sha256(secret)));
  if (invitation) return invitation;
  throw new Refusal(
    "not_found",
    "This invitation has been used, has expired or was revoked. Ask an admin for another.",
  );
}

export function getOffer(context: Context, secret: string): OfferView {
  authorise(context, "public");
  return pick(findBySecret(context, secret), "email", "role", "expires_at");
}

export const acceptanceSchema = z.object({
  secret: z.string().describe("What follows the # in the link"),
  password: newPasswordSchema,
});

export async function acceptInvitation(context: Context, input: unknown, address: string): Promise<NewSession> {
  authorise(context, "public");
  const { secret, password } = parseInput(acceptanceSchema, input);
  // Also asked first, so that a stranger can't keep the server hashing.
  findBySecret(context, secret);
  const password_hash = await hashPassword(password);
  return atomically(context, () => {
    const { email, role, invited_by } = findBySecret(context, secret);
    const account = insertAccount(context, { email, role, password_hash });
    audit(actingAs(context, account), "invitation.accept", email, { role, invited_by });
    return startSession(context, account, address);
  });
}
