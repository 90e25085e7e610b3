"use client";

import { LockOpen } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { api, RELOADS, useAction } from "@/components/api";
import { Button, ButtonLink } from "@/components/ui/button";
import { Form, TextField } from "@/components/ui/form";
import { FormError } from "@/components/ui/notice";
import { Empty } from "@/components/ui/page";
import { returnPath } from "@/server/platform/rules";
import { Doorway } from "./form";
import { useMe } from "./me";

export function SignInPage(): ReactNode {
  const next = returnPath(useSearchParams().get("next"));
  const signIn = useAction(api.accounts.signIn, {
    meta: RELOADS,
    // The browser has kept a link's anchor through the redirect that led here.
    onSuccess: () => window.location.replace(next.includes("#") ? next : next + window.location.hash),
  });
  if (useMe().solo) {
    return (
      <Empty
        icon={LockOpen}
        title="There is no need to sign in"
        action={<ButtonLink href="/team">Set up a team</ButtonLink>}
      >
        Bugsmith has no accounts, so on this machine you can do everything.
      </Empty>
    );
  }
  return (
    <Doorway title="Sign in" note="For an account, or a forgotten password, ask an admin.">
      <Form onSend={(field) => signIn.mutate({ email: field("email"), password: field("password") })}>
        <TextField label="Email" name="email" type="email" autoComplete="username" autoFocus />
        <TextField label="Password" name="password" type="password" autoComplete="current-password" />
        <FormError error={signIn.error} />
        <Button type="submit" tone="primary" className="w-full" busy={signIn.isPending || signIn.isSuccess}>
          Sign in
        </Button>
      </Form>
    </Doorway>
  );
}
