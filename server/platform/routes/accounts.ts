import { z } from "zod";
import {
  accountChangeSchema,
  addAccount,
  changeAccount,
  changePassword,
  newAccountSchema,
  passwordChangeSchema,
  passwordResetSchema,
  resetPassword,
} from "../accounts/change";
import { createToken, listCredentials, newTokenSchema, revokeCredential } from "../accounts/credentials";
import {
  acceptanceSchema,
  acceptInvitation,
  getOffer,
  invite,
  listInvitations,
  newInvitationSchema,
  revokeInvitation,
} from "../accounts/invitations";
import { auditFilterSchema, getMe, listAccounts, listAudit } from "../accounts/read";
import { type NewSession, signIn, signInSchema, signOut } from "../accounts/sign-in";
import { type ApiContext, byNumber, del, get, patch, post, put } from "../http/base";
import { setSessionCookie } from "../http/visitor";
import {
  accountView,
  auditView,
  credentialView,
  invitationView,
  type MeView,
  meView,
  newInvitationView,
  newTokenView,
  offerView,
  sessionView,
} from "../views/accounts";

function enter({ services, visitor }: ApiContext, { secret, me }: NewSession): MeView {
  setSessionCookie(visitor.replyHeaders, services.config, secret);
  return me;
}

export const accounts = {
  me: get("/me", "Get who the caller is")
    .output(meView)
    .handler(({ context }) => getMe(context.services)),
  signIn: post("/sign-in", "Start a session, which a cookie carries")
    .meta({ postedBy: "public" })
    .input(signInSchema)
    .output(meView)
    .handler(async ({ context, input }) =>
      enter(context, await signIn(context.services, input, context.visitor.address)),
    ),
  signOut: post("/sign-out", "End this session")
    .meta({ postedBy: "public" })
    .output(z.object({}))
    .handler(({ context: { services, visitor } }) => {
      signOut(services, visitor.sessionId);
      setSessionCookie(visitor.replyHeaders, services.config, null);
      return {};
    }),
  changePassword: put("/me/password", "Change your password, and end your other sessions")
    .meta({ postedBy: "submitter" })
    .input(passwordChangeSchema)
    .output(accountView)
    .handler(({ context, input }) => changePassword(context.services, input, context.visitor)),
  sessions: get("/sessions", "List your sessions")
    .output(z.array(sessionView))
    .handler(({ context: { services, visitor } }) =>
      listCredentials(services, "session").map((each) => ({ ...each, is_current: each.id === visitor.sessionId })),
    ),
  endSession: del("/sessions/{id}", "End a session")
    .meta({ postedBy: "submitter" })
    .input(byNumber)
    .output(credentialView)
    .handler(({ context, input }) => revokeCredential(context.services, "session", input.id)),
  tokens: get("/tokens", "List your API tokens or, for an admin, another account's")
    .input(newTokenSchema.pick({ email: true }))
    .output(z.array(credentialView))
    .handler(({ context, input }) => listCredentials(context.services, "token", input.email)),
  createToken: post("/tokens", "Make an API token", 201)
    .meta({ postedBy: "submitter" })
    .input(newTokenSchema)
    .output(newTokenView)
    .handler(({ context, input }) => createToken(context.services, input)),
  revokeToken: del("/tokens/{id}", "Revoke an API token")
    .meta({ postedBy: "submitter" })
    .input(byNumber)
    .output(credentialView)
    .handler(({ context, input }) => revokeCredential(context.services, "token", input.id)),

  list: get("/users", "List the accounts")
    .output(z.array(accountView))
    .handler(({ context }) => listAccounts(context.services)),
  add: post("/users", "Add an account. The first ends solo use", 201)
    .input(newAccountSchema)
    .output(accountView)
    .handler(({ context, input }) => addAccount(context.services, input)),
  change: patch("/users/{email}", "Change an account's role, or disable or enable it")
    .input(accountChangeSchema)
    .output(accountView)
    .handler(({ context, input }) => changeAccount(context.services, input)),
  resetPassword: put("/users/{email}/password", "Set a password, and end sessions and tokens")
    .input(passwordResetSchema)
    .output(accountView)
    .handler(({ context, input }) => resetPassword(context.services, input)),
  audit: get("/audit-log", "Search the log of every change")
    .input(auditFilterSchema)
    .output(auditView)
    .handler(({ context, input }) => listAudit(context.services, input)),

  invitations: get("/invitations", "List the open invitations")
    .output(z.array(invitationView))
    .handler(({ context }) => listInvitations(context.services)),
  invite: post("/invitations", "Make a link that creates one account", 201)
    .input(newInvitationSchema)
    .output(newInvitationView)
    .handler(({ context, input }) => invite(context.services, input, context.visitor.origin)),
  revokeInvitation: del("/invitations/{id}", "Revoke an invitation")
    .input(byNumber)
    .output(invitationView)
    .handler(({ context, input }) => revokeInvitation(context.services, input.id)),
  offer: post("/invitations/look-up", "Get what an invitation's link offers")
    .meta({ postedBy: "public" })
    .input(acceptanceSchema.pick({ secret: true }))
    .output(offerView)
    .handler(({ context, input }) => getOffer(context.services, input.secret)),
  accept: post("/invitations/accept", "Create the account and sign in", 201)
    .meta({ postedBy: "public" })
    .input(acceptanceSchema)
    .output(meView)
    .handler(async ({ context, input }) =>
      enter(context, await acceptInvitation(context.services, input, context.visitor.address)),
    ),
};
