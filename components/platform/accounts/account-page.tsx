"use client";

import { useQuery } from "@tanstack/react-query";
import { LockOpen } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { api, useAction, useFormAction } from "@/components/api";
import { Tag, When } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { Form, TextField } from "@/components/ui/form";
import { FormError, Loaded } from "@/components/ui/notice";
import { Card, Empty, PageFrame, PageHeader } from "@/components/ui/page";
import { DataTable } from "@/components/ui/table";
import { SignedOut, useMe } from "./me";
import { NewPassword, ROLES } from "./sign-in-page";
import { Tokens } from "./tokens";

function Password({ email }: { email: string }): ReactNode {
  const change = useFormAction(api.accounts.changePassword, { onSuccess: () => toast("Your password is changed") });
  return (
    <Card title="Password" note="Changing it signs you out everywhere else.">
      <Form
        className="space-y-3 p-4"
        onSend={(field, form) =>
          change.mutate({ current: field("current"), password: field("password") }, { onSuccess: () => form.reset() })
        }
      >
        <input hidden readOnly autoComplete="username" value={email} />
        <div className="grid gap-3 sm:grid-cols-[1fr_1fr_auto]">
          <TextField label="Current password" name="current" type="password" autoComplete="current-password" />
          <NewPassword label="New password" />
          <Button type="submit" busy={change.isPending} className="sm:mt-[1.4rem]">
            Change it
          </Button>
        </div>
        <FormError error={change.error} />
      </Form>
    </Card>
  );
}

function Sessions(): ReactNode {
  const sessions = useQuery(api.accounts.sessions.queryOptions());
  const end = useAction(api.accounts.endSession);
  return (
    <Card title="Where you are signed in">
      <Loaded query={sessions}>
        {(all) => (
          <DataTable rows={all}>
            {(column) => [
              column("Address", "w-full font-mono text-xs wrap-anywhere", ({ name }) => name),
              column("Since", "text-muted max-sm:hidden", ({ created_at }) => <When at={created_at} />),
              column("Last seen", "text-muted", ({ created_at, last_used_at }) => (
                <When at={last_used_at ?? created_at} />
              )),
              column("", "!py-1.5 text-right", ({ id, is_current }) =>
                is_current ? (
                  <Tag>This browser</Tag>
                ) : (
                  <Button small tone="quiet" onClick={() => end.mutate({ id })}>
                    Sign out
                  </Button>
                ),
              ),
            ]}
          </DataTable>
        )}
      </Loaded>
    </Card>
  );
}

export function AccountPage(): ReactNode {
  const { email, role } = useMe();
  if (role === null) return <SignedOut />;
  if (email === null) {
    return (
      <Empty icon={LockOpen} title="You have no account" action={<ButtonLink href="/team">Set up a team</ButtonLink>}>
        On your own you need none, and scripts on this machine need no token.
      </Empty>
    );
  }
  return (
    <PageFrame narrow>
      <PageHeader title="Your account">
        {email} · {ROLES[role]}
      </PageHeader>
      <Tokens />
      <Password email={email} />
      <Sessions />
    </PageFrame>
  );
}
