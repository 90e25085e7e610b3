"use client";

import { useMutation } from "@tanstack/react-query";
import { useQueryState } from "nuqs";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api, client, RELOADS, useAction, useFormAction, usePolled } from "@/components/api";
import { Tag, TextLink, When } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { ChoiceField, Form, Select, TextField } from "@/components/ui/form";
import { Confirm, ConfirmButton } from "@/components/ui/modal";
import { FormError, Loaded, Notice } from "@/components/ui/notice";
import { Card, PageFrame, PageHeader } from "@/components/ui/page";
import { DataTable, Table } from "@/components/ui/table";
import type { AccountView } from "@/server/platform";
import { INVITATION_DAYS, type Role } from "@/server/platform/rules";
import { Forbidden, useMe } from "./me";
import { Doorway, NewPassword, ROLES, ShownOnce } from "./sign-in-page";
import { Tokens } from "./tokens";

function ResetPassword({ email }: { email: string }): ReactNode {
  const isMe = useMe().email === email;
  const reset = useFormAction(api.accounts.resetPassword, { onSuccess: () => toast(`${email} has a new password`) });
  return (
    <Card title="Reset the password" note="For an account that is lost or stolen. It ends every session and token.">
      <Form
        className="space-y-3 p-4"
        onSend={(field, form) =>
          reset.mutate({ email, password: field("password") }, { onSuccess: () => form.reset() })
        }
      >
        {isMe && (
          <Notice tone="warn" title="This signs you out">
            It is your own account. To stay signed in, <TextLink href="/account">change your password there</TextLink>.
          </Notice>
        )}
        <div className="grid gap-3 sm:grid-cols-[1fr_auto]">
          <NewPassword label="New password" />
          <Button type="submit" busy={reset.isPending} className="sm:mt-[1.4rem]">
            Reset it
          </Button>
        </div>
        <FormError error={reset.error} />
      </Form>
    </Card>
  );
}

export function Member({ account: { email, role, disabled, created_at } }: { account: AccountView }): ReactNode {
  const change = useAction(api.accounts.change);
  return (
    <>
      <PageHeader
        title={email}
        back={{ href: "/team", label: "Team" }}
        actions={
          <>
            <ButtonLink href={`/audit?actor=${encodeURIComponent(email)}`}>What they changed</ButtonLink>
            {!disabled && (
              <ConfirmButton
                tone="danger"
                question={`Disable ${email}?`}
                warning="They are signed out at once, and their tokens are revoked. Their work stays, and you can enable them again."
                action="Disable"
                onConfirm={() => change.mutate({ email, disabled: true })}
              >
                Disable…
              </ConfirmButton>
            )}
          </>
        }
      >
        {ROLES[role]} · joined <When at={created_at} />
      </PageHeader>
      {disabled ? (
        <Notice
          tone="warn"
          title="This account is disabled"
          action={
            <Button small onClick={() => change.mutate({ email, disabled: false })}>
              Enable
            </Button>
          }
        >
          It can't sign in. Its reviews and submissions stay.
        </Notice>
      ) : (
        <Tokens email={email} />
      )}
      <ResetPassword email={email} />
    </>
  );
}

function FirstAdmin(): ReactNode {
  const create = useMutation({
    meta: RELOADS,
    async mutationFn(account: { email: string; password: string }) {
      await client.accounts.add({ ...account, role: "admin" });
      await client.accounts.signIn(account);
    },
    onSuccess: () => window.location.reload(),
  });
  return (
    <Doorway
      title="Set up a team"
      note="On your own you need no account. Make yours to invite others, or to serve beyond this machine. From then on, all but releases and leaderboards needs sign-in, and that can't be undone."
    >
      <Form onSend={(field) => create.mutate({ email: field("email"), password: field("password") })}>
        <TextField label="Your email" name="email" type="email" autoComplete="username" />
        <NewPassword />
        <FormError error={create.error} />
        <Button type="submit" tone="primary" className="w-full" busy={create.isPending || create.isSuccess}>
          Create the admin account
        </Button>
      </Form>
    </Doorway>
  );
}

function Invitations(): ReactNode {
  const open = usePolled(api.accounts.invitations.queryOptions());
  const invite = useFormAction(api.accounts.invite);
  const revoke = useAction(api.accounts.revokeInvitation);
  const made = invite.data;
  return (
    <Card title="Invitations" note={`A link works once, for ${INVITATION_DAYS} days. Bugsmith sends no email.`}>
      <div className="space-y-3 p-4">
        <Form
          className="flex flex-wrap items-end gap-3"
          onSend={(field, form) =>
            invite.mutate({ email: field("email"), role: field("role") as Role }, { onSuccess: () => form.reset() })
          }
        >
          <TextField label="Email" name="email" type="email" autoComplete="off" className="flex-1 basis-48" />
          <ChoiceField
            label="Role"
            name="role"
            defaultValue="submitter"
            options={Object.entries(ROLES)}
            className="w-32"
          />
          <Button type="submit" tone="primary" busy={invite.isPending}>
            Make a link
          </Button>
        </Form>
        <FormError error={invite.error} />
        {made && open.data?.some(({ id }) => id === made.id) && (
          <ShownOnce title={`Send this to ${made.email}. It is not shown again`} what="the link" secret={made.link} />
        )}
      </div>
      <Loaded query={open} empty={null}>
        {(all) => (
          <div className="border-t">
            <DataTable rows={all}>
              {(column) => [
                column("Invited", "w-full font-medium wrap-anywhere", ({ email }) => email),
                column("Role", "", ({ role }) => ROLES[role]),
                column("Expires", "text-muted max-sm:hidden", ({ expires_at }) => <When at={expires_at} />),
                column("", "!py-1.5", ({ id, email }) => (
                  <Button
                    small
                    tone="quiet"
                    aria-label={`Revoke the invitation for ${email}`}
                    onClick={() => revoke.mutate({ id })}
                  >
                    Revoke
                  </Button>
                )),
              ]}
            </DataTable>
          </div>
        )}
      </Loaded>
    </Card>
  );
}

function MemberRow({ account: { email, role, disabled, last_seen_at } }: { account: AccountView }): ReactNode {
  const isMe = useMe().email === email;
  const [steppingDownTo, stepDownTo] = useState<Role | null>(null);
  const change = useAction(api.accounts.change, { onSuccess: (now) => toast(`${email}: ${now.role}`) });
  return (
    <tr>
      <td className="w-full wrap-anywhere">
        <TextLink href={`/team?member=${encodeURIComponent(email)}`} className="mr-2 font-medium">
          {email}
        </TextLink>
        {isMe && <Tag>You</Tag>}
        {disabled && <Tag>Disabled</Tag>}
      </td>
      <td className="text-muted max-sm:hidden">{last_seen_at ? <When at={last_seen_at} /> : "Never"}</td>
      <td className="!py-1.5">
        <Select<Role>
          label={`Role of ${email}`}
          value={(change.isPending && change.variables.role) || role}
          options={ROLES}
          className="w-32"
          onChange={(chosen) => (isMe ? stepDownTo(chosen) : change.mutate({ email, role: chosen ?? role }))}
        />
        <Confirm
          open={steppingDownTo !== null}
          title="Stop being an admin?"
          action="Step down"
          tone="danger"
          onConfirm={() => change.mutate({ email, role: steppingDownTo ?? role })}
          onClose={() => stepDownTo(null)}
        >
          Only another admin can make you one again.
        </Confirm>
      </td>
    </tr>
  );
}

function Team({ accounts }: { accounts: AccountView[] }): ReactNode {
  const [email] = useQueryState("member");
  const member = accounts.find((account) => account.email === email);
  if (member) return <Member key={email} account={member} />;
  return (
    <>
      <PageHeader title="Team" actions={<ButtonLink href="/audit">Audit log</ButtonLink>}>
        Without an account, people can read releases and leaderboards only.
      </PageHeader>
      <Card title="Members">
        <Table columns={["Email", ["Last seen", "max-sm:hidden"], "Role"]}>
          <tbody>
            {accounts.map((account) => (
              <MemberRow key={account.email} account={account} />
            ))}
          </tbody>
        </Table>
        <p className="border-t px-4 py-2.5 text-xs text-muted">
          A submitter submits predictions, and tries patches on released instances. A curator also finds, reviews and
          releases instances. An admin also manages the team, and reads the audit log.
        </p>
      </Card>
      <Invitations />
    </>
  );
}

export function TeamPage(): ReactNode {
  const { solo, role } = useMe();
  const accounts = usePolled(api.accounts.list.queryOptions({ enabled: !solo }));
  if (solo) return <FirstAdmin />;
  if (role !== "admin") return <Forbidden />;
  return (
    <PageFrame narrow>
      <Loaded query={accounts}>{(all) => <Team accounts={all} />}</Loaded>
    </PageFrame>
  );
}
