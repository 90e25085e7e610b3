"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { MailX } from "lucide-react";
import { type ReactNode, useSyncExternalStore } from "react";
import { api, isRefusal, RELOADS, useAction } from "@/components/api";
import { Button, ButtonLink } from "@/components/ui/button";
import { Form, TextField } from "@/components/ui/form";
import { FormError, Loaded } from "@/components/ui/notice";
import { Empty } from "@/components/ui/page";
import type { OfferView } from "@/server/platform";
import { homeOf } from "@/server/platform/rules";
import { Doorway, NewPassword } from "./sign-in-page";

function onHashChange(notify: () => void): () => void {
  window.addEventListener("hashchange", notify);
  return () => window.removeEventListener("hashchange", notify);
}

function Accept({ secret, offer: { email, role } }: { secret: string; offer: OfferView }): ReactNode {
  const accept = useAction(api.accounts.accept, {
    meta: RELOADS,
    onSuccess: () => window.location.replace(homeOf(role)),
  });
  return (
    <Doorway
      title="Join Bugsmith"
      note={`You are invited as ${role === "admin" ? "an" : "a"} ${role}. Choose a password.`}
    >
      <Form onSend={(field) => accept.mutate({ secret, password: field("password") })}>
        <TextField label="Email" autoComplete="username" value={email} readOnly />
        <NewPassword autoFocus />
        <FormError error={accept.error} />
        <Button type="submit" tone="primary" className="w-full" busy={accept.isPending || accept.isSuccess}>
          Create the account
        </Button>
      </Form>
    </Doorway>
  );
}

export function InvitationPage(): ReactNode {
  const secret = useSyncExternalStore(
    onHashChange,
    () => window.location.hash.slice(1),
    () => null,
  );
  const offer = useQuery(api.accounts.offer.queryOptions({ input: secret === null ? skipToken : { secret } }));
  if (isRefusal(offer.error)) {
    return (
      <Empty icon={MailX} title="This link no longer works" action={<ButtonLink href="/sign-in">Sign in</ButtonLink>}>
        {offer.error.message}
      </Empty>
    );
  }
  return <Loaded query={offer}>{(found) => <Accept secret={secret ?? ""} offer={found} />}</Loaded>;
}
