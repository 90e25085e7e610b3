import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, useAction, useFormAction } from "@/components/api";
import { When } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { ChoiceField, Form, TextField } from "@/components/ui/form";
import { ConfirmButton } from "@/components/ui/modal";
import { FormError, Loaded } from "@/components/ui/notice";
import { Card } from "@/components/ui/page";
import { DataTable } from "@/components/ui/table";
import type { CredentialView } from "@/server/platform";
import { ShownOnce } from "./sign-in-page";

const LIFETIMES = [
  ["30", "In 30 days"],
  ["90", "In 90 days"],
  ["365", "In a year"],
  ["", "Never"],
] as const;

function Revoke({ id, name }: CredentialView): ReactNode {
  const revoke = useAction(api.accounts.revokeToken);
  return (
    <ConfirmButton
      small
      tone="quiet"
      aria-label={`Revoke ${name}`}
      busy={revoke.isPending}
      question={`Revoke ${name}?`}
      warning="Any script that uses it stops working at once."
      action="Revoke"
      onConfirm={() => revoke.mutate({ id })}
    >
      Revoke
    </ConfirmButton>
  );
}

const when = (at: string | null): ReactNode => (at ? <When at={at} /> : "Never");

/** The reader's own, or for an admin those of `email`. */
export function Tokens({ email }: { email?: string }): ReactNode {
  const tokens = useQuery(api.accounts.tokens.queryOptions({ input: { email } }));
  const create = useFormAction(api.accounts.createToken);
  return (
    <Card
      title="API tokens"
      note="A script sends one as Authorization: Bearer TOKEN, and can do all that the account can."
    >
      <div className="space-y-3 p-4">
        <Form
          className="flex flex-wrap items-end gap-3"
          onSend={(field, form) =>
            create.mutate(
              { email, name: field("name"), days: Number(field("days")) || undefined },
              { onSuccess: () => form.reset() },
            )
          }
        >
          <TextField
            label="What it is for"
            name="name"
            maxLength={100}
            autoComplete="off"
            className="flex-1 basis-48"
          />
          <ChoiceField label="Expires" name="days" defaultValue="90" options={LIFETIMES} className="w-32" />
          <Button type="submit" busy={create.isPending}>
            Make a token
          </Button>
        </Form>
        <FormError error={create.error} />
        {create.data && tokens.data?.some(({ id }) => id === create.data.id) && (
          <ShownOnce title="Copy it now. It is not shown again" what="the token" secret={create.data.token} />
        )}
      </div>
      <Loaded query={tokens} empty={null}>
        {(all) => (
          <div className="border-t">
            <DataTable rows={all}>
              {(column) => [
                column("Token", "w-full font-medium wrap-anywhere", ({ name }) => name),
                column("Last used", "text-muted", ({ last_used_at }) => when(last_used_at)),
                column("Expires", "text-muted max-sm:hidden", ({ expires_at }) => when(expires_at)),
                column("", "!py-1.5", (token) => <Revoke {...token} />),
              ]}
            </DataTable>
          </div>
        )}
      </Loaded>
    </Card>
  );
}
