import { z } from "zod";
import { roleSchema } from "../rules/accounts";

export const meView = z.object({
  role: roleSchema.nullable().describe("Null for someone who has not signed in"),
  email: z.string().nullable(),
  actor: z.string().nullable().describe("The name that reviews and the audit log give the caller"),
  solo: z.boolean().describe("There are no accounts, and the caller is the operator"),
});
export type MeView = z.infer<typeof meView>;

export const accountView = z.object({
  email: z.string(),
  role: roleSchema,
  disabled: z.boolean(),
  created_at: z.string(),
  last_seen_at: z.string().nullable(),
});
export type AccountView = z.infer<typeof accountView>;

export const credentialView = z.object({
  id: z.int(),
  name: z.string().describe("What a token is for, or the address that a session began from"),
  created_at: z.string(),
  last_used_at: z.string().nullable(),
  expires_at: z.string().nullable(),
});
export type CredentialView = z.infer<typeof credentialView>;

export const sessionView = credentialView.extend({ is_current: z.boolean() });

export const newTokenView = credentialView.extend({
  token: z.string().describe("Shown only now. Send it as `Authorization: Bearer TOKEN`"),
});
export type NewTokenView = z.infer<typeof newTokenView>;

export const invitationView = z.object({
  id: z.int(),
  email: z.string(),
  role: roleSchema,
  invited_by: z.string(),
  created_at: z.string(),
  expires_at: z.string(),
});
export type InvitationView = z.infer<typeof invitationView>;

export const newInvitationView = invitationView.extend({
  link: z.string().describe("Shown only now. What follows its # is the secret"),
});
export type NewInvitationView = z.infer<typeof newInvitationView>;

export const offerView = invitationView.pick({ email: true, role: true, expires_at: true });
export type OfferView = z.infer<typeof offerView>;

const auditEntry = z.object({
  id: z.int(),
  actor: z.string(),
  action: z.string(),
  subject: z.string(),
  detail: z.record(z.string(), z.unknown()),
  created_at: z.string(),
});
export type AuditEntry = z.infer<typeof auditEntry>;

export const auditView = z.object({
  entries: z.array(auditEntry).describe("Newest first"),
  older: z.int().nullable().describe("Give it as `before` for the next page. Null on the last"),
  actors: z.array(z.string()).describe("All that the log names, whatever the filter"),
  actions: z.array(z.string()),
});
export type AuditLogView = z.infer<typeof auditView>;
