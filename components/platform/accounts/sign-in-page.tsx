"use client";

import { useQueryClient } from "@tanstack/react-query";
import { LockOpen } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { api, isSignedOut, RELOADS, useAction, useFormAction } from "@/components/api";
import { CopyButton } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { Form, TextField } from "@/components/ui/form";
import { Modal } from "@/components/ui/modal";
import { FormError, Notice } from "@/components/ui/notice";
import { Empty } from "@/components/ui/page";
import { PASSWORD_LENGTH, type Role, returnPath } from "@/server/platform/rules";
import { useMe } from "./me";

export const ROLES: Record<Role, string> = { submitter: "Submitter", curator: "Curator", admin: "Admin" };

export function NewPassword({ label = "Password", autoFocus }: { label?: string; autoFocus?: boolean }): ReactNode {
  return (
    <TextField
      label={label}
      hint={`At least ${PASSWORD_LENGTH.least} characters.`}
      name="password"
      type="password"
      autoComplete="new-password"
      autoFocus={autoFocus}
      minLength={PASSWORD_LENGTH.least}
    />
  );
}

/** A page that holds one small form. */
export function Doorway({ title, note, children }: { title: string; note: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="mx-auto max-w-sm px-4 py-10 sm:py-20">
      <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
      <p className="mt-1 mb-5 text-sm leading-5 text-muted">{note}</p>
      <div className="rounded-lg border bg-panel p-5">{children}</div>
    </div>
  );
}

export function ShownOnce({ title, what, secret }: { title: string; what: string; secret: string }): ReactNode {
  return (
    <Notice tone="good" title={title} action={<CopyButton text={secret} what={what} />}>
      <code className="text-xs select-all">{secret}</code>
    </Notice>
  );
}

const ASKED = "bugsmith-sign-in";

export const askToSignIn = (): void => void window.dispatchEvent(new Event(ASKED));

function PasswordForm({ email, onDone }: { email: string; onDone(): void }): ReactNode {
  const queryClient = useQueryClient();
  const signIn = useFormAction(api.accounts.signIn, {
    onSuccess() {
      void queryClient.resetQueries({ predicate: ({ state }) => !state.data && isSignedOut(state.error) });
      onDone();
    },
  });
  return (
    <Form onSend={(field) => signIn.mutate({ email, password: field("password") })}>
      <p className="text-sm leading-5 text-muted">
        Your session has ended. What you typed is still on the page, and you can send it once you have signed in.
      </p>
      <TextField label="Email" name="email" type="email" autoComplete="username" value={email} readOnly />
      <TextField label="Password" name="password" type="password" autoComplete="current-password" autoFocus />
      <FormError error={signIn.error} />
      <Button type="submit" tone="primary" className="w-full" busy={signIn.isPending}>
        Sign in
      </Button>
    </Form>
  );
}

/** Signs the same reader in over the page, since leaving it would lose what they have typed. */
export function SignInAgain({ email }: { email: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  useEffect(() => {
    const open = (): void => setOpen(true);
    window.addEventListener(ASKED, open);
    return () => window.removeEventListener(ASKED, open);
  }, []);
  return (
    isOpen && (
      <Modal title="Sign in again" className="max-w-sm" onClose={() => setOpen(false)}>
        <PasswordForm email={email} onDone={() => setOpen(false)} />
      </Modal>
    )
  );
}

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
