import { text } from "node:stream/consumers";
import { Argument, Option } from "commander";
import { clip, Refusal } from "../../engine/base";
import { addAccount, changeAccount, resetPassword } from "../accounts/change";
import { createToken, listCredentials, revokeCredential } from "../accounts/credentials";
import { invite, listInvitations, revokeInvitation } from "../accounts/invitations";
import { listAccounts, listAdmins, listAudit } from "../accounts/read";
import { type Command, remark, type Session, table, wholeNumber } from "../cli/session";
import { type Role, roleSchema } from "../rules/accounts";
import type { AccountView } from "../views/accounts";

const USUAL_ORIGIN = "http://127.0.0.1:3000";

const roleOption = (): Option => new Option("--role <role>").choices(roleSchema.options).makeOptionMandatory();
const passwordOption = (): Option =>
  new Option("--password-stdin", "read the password from standard input").makeOptionMandatory();

async function readPassword(): Promise<string> {
  if (process.stdin.isTTY) {
    throw new Refusal("bad_input", 'Pipe the password in, so that it is not shown: read -rs P; echo "$P" | bugsmith …');
  }
  const password = (await text(process.stdin)).replace(/\r?\n$/, "");
  if (/[\r\n]/.test(password)) throw new Refusal("bad_input", "The password must be on one line.");
  return password;
}

const describe = ({ email, role, disabled }: AccountView): string => `${email}: ${role}${disabled ? ", disabled" : ""}`;

function addMemberCommands(user: Command): void {
  user
    .command("add <email>")
    .description("add an account. From the first on, the pages and the API need sign-in")
    .addOption(roleOption())
    .addOption(passwordOption())
    .action(async (email: string, { role }: { role: Role }, command: Command) => {
      const password = await readPassword();
      const session = command.open("create");
      const account = await addAccount(session.context, { email, role, password }, { inAnyOrder: true });
      if (listAdmins(session.context).length === 0) {
        remark("There is no admin yet. Add one with `bugsmith user add EMAIL --role admin --password-stdin`.");
      }
      session.print(account, () => `Added ${describe(account)}`);
    });

  user
    .command("list")
    .description("list the accounts")
    .run(({ context, print }) => {
      const all = listAccounts(context);
      const rows = all.map((each) => [
        each.email,
        each.role,
        each.disabled ? "disabled" : (each.last_seen_at ?? "never"),
      ]);
      print(all, () => (all.length > 0 ? table(["EMAIL", "ROLE", "LAST SEEN"], rows) : "There are no accounts."));
    });

  const change = ({ context, print }: Session, input: object): void => print(changeAccount(context, input), describe);
  user
    .command("role <email>")
    .description("change an account's role")
    .addArgument(new Argument("<role>").choices(roleSchema.options))
    .run((session, email: string, role: Role) => change(session, { email, role }));
  user
    .command("disable <email>")
    .description("shut an account out, and end its sessions and tokens. Its work stays")
    .run((session, email: string) => change(session, { email, disabled: true }));
  user
    .command("enable <email>")
    .description("let a disabled account sign in again")
    .run((session, email: string) => change(session, { email, disabled: false }));

  user
    .command("password <email>")
    .description("set a new password, and end the account's sessions and tokens")
    .addOption(passwordOption())
    .action(async (email: string, _options: unknown, command: Command) => {
      const password = await readPassword();
      const session = command.open();
      const account = await resetPassword(session.context, { email, password });
      session.print(account, () => `${account.email} has a new password, and no sessions or tokens.`);
    });
}

function addInvitationCommands(user: Command): void {
  user
    .command("invite <email>")
    .description("print a link that creates this account, once")
    .addOption(roleOption())
    .option("--days <number>", "how long the link lasts (default: 7)", wholeNumber)
    .run(({ config, context, print }, email: string, options: object) => {
      const invitation = invite(context, { email, ...options }, USUAL_ORIGIN);
      if (!config.publicUrl) remark(`BUGSMITH_PUBLIC_URL is not set, so the link assumes ${USUAL_ORIGIN}.`);
      print(invitation, () => invitation.link);
    }, "create");
  user
    .command("invitations")
    .description("list the open invitations")
    .run(({ context, print }) => {
      const all = listInvitations(context);
      const rows = all.map(({ id, email, role, expires_at }) => [String(id), email, role, expires_at]);
      print(all, () => table(["ID", "EMAIL", "ROLE", "EXPIRES"], rows));
    });
  user
    .command("uninvite")
    .description("revoke an invitation")
    .argument("<id>", "as `user invitations` gives it", wholeNumber)
    .run(({ context, print }, id: number) => {
      const invitation = revokeInvitation(context, id);
      print(invitation, () => `Revoked the invitation for ${invitation.email}.`);
    });
}

function addTokenCommands(token: Command): void {
  token
    .command("add <email>")
    .description("print a new token with that account's role. It is shown only once")
    .requiredOption("--name <text>", "what it is for")
    .option("--days <number>", "how long it lasts (default: until it is revoked)", wholeNumber)
    .run(({ context, print }, email: string, options: object) => {
      const made = createToken(context, { email, ...options });
      print(made, () => made.token);
    });
  token
    .command("list <email>")
    .description("list an account's tokens")
    .run(({ context, print }, email: string) => {
      const all = listCredentials(context, "token", email);
      const rows = all.map((each) => [
        String(each.id),
        each.name,
        each.last_used_at ?? "never",
        each.expires_at ?? "never",
      ]);
      print(all, () => table(["ID", "NAME", "LAST USED", "EXPIRES"], rows));
    });
  token
    .command("revoke")
    .description("revoke a token")
    .argument("<id>", "as `user token list` gives it", wholeNumber)
    .run(({ context, print }, id: number) => {
      const revoked = revokeCredential(context, "token", id);
      print(revoked, () => `Revoked ${revoked.name}.`);
    });
}

export function addAccountCommands(program: Command): void {
  const user = program.command("user").description("manage accounts, invitations and API tokens");
  addMemberCommands(user);
  addInvitationCommands(user);
  addTokenCommands(user.command("token").description("manage API tokens"));
  addAuditLogCommand(program);
}

function addAuditLogCommand(program: Command): void {
  program
    .command("audit-log")
    .description("list who changed what, newest first")
    .argument("[text]", "only entries with this in their subject or detail")
    .option("--actor <name>", "an account's email, or the operator's login")
    .option("--action <action>", "such as release.publish, or release for all of its kind")
    .option("--since <day>", "the first day, in UTC")
    .option("--until <day>", "the last day")
    .option("--before <id>", "only entries older than this one", wholeNumber)
    .option("--limit <number>", "default: 50", wholeNumber)
    .run(({ context, print }, q: string | undefined, options: object) => {
      const { entries, older } = listAudit(context, { q, ...options });
      const rows = entries.map(({ id, created_at, actor, action, subject, detail }) => [
        String(id),
        created_at,
        actor,
        action,
        subject,
        Object.keys(detail).length > 0 ? clip(JSON.stringify(detail), 100) : "",
      ]);
      print({ entries, older }, () => table(["ID", "WHEN", "WHO", "ACTION", "SUBJECT", "DETAIL"], rows));
      if (older) remark(`There are more: add --before ${older}.`);
    });
}
