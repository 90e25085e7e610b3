import type { ReactNode } from "react";
import { toast } from "sonner";
import { api, useAction, useFormAction } from "@/components/api";
import { When } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { ConfirmButton } from "@/components/ui/modal";
import { FormError, Notice } from "@/components/ui/notice";
import { Card, PageHeader } from "@/components/ui/page";
import type { AccountView } from "@/server/platform";
import { NewPassword, ROLES } from "./form";
import { Tokens } from "./tokens";

function ResetPassword({ email }: { email: string }): ReactNode {
  const reset = useFormAction(api.accounts.resetPassword, { onSuccess: () => toast(`${email} has a new password`) });
  return (
    <Card title="Reset the password" note="For an account that is lost or stolen. It ends every session and token.">
      <Form
        className="space-y-3 p-4"
        onSend={(field, form) =>
          reset.mutate({ email, password: field("password") }, { onSuccess: () => form.reset() })
        }
      >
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
