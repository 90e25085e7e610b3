"use client";

import { useQuery } from "@tanstack/react-query";
import { Lock, LogIn } from "lucide-react";
import { usePathname, useSearchParams } from "next/navigation";
import { type ComponentProps, createContext, type ReactNode, useContext } from "react";
import { api } from "@/components/api";
import { ButtonLink } from "@/components/ui/button";
import { Empty } from "@/components/ui/page";
import type { MeView } from "@/server/platform";
import { type Access, allows, homeOf, signInUrl } from "@/server/platform/rules";

/** Who the server rendered the page for. */
export const FirstMe = createContext<MeView>({ role: null, email: null, actor: null, solo: false });

/** Who is reading. It is known from the first render, and follows a change of role or a session's end. */
export function useMe(): MeView {
  const first = useContext(FirstMe);
  return useQuery(api.accounts.me.queryOptions({ initialData: first, staleTime: 30_000 })).data;
}

/** Only for what a page offers, since the services decide. Its forms stay, with their text, when the session ends. */
export function useMay(least: Access): boolean {
  const first = useContext(FirstMe);
  return allows(useMe().role ?? first.role, least);
}

/** Signing in leads back to where the reader is now. */
export function SignInLink(look: Omit<ComponentProps<typeof ButtonLink>, "href">): ReactNode {
  const query = useSearchParams().toString();
  return (
    <ButtonLink {...look} prefetch={false} href={signInUrl(usePathname() + (query && `?${query}`))}>
      Sign in
    </ButtonLink>
  );
}

export function SignedOut(): ReactNode {
  return (
    <Empty icon={LogIn} title="This needs sign-in" action={<SignInLink tone="primary" />}>
      Only releases and leaderboards are public.
    </Empty>
  );
}

export function Forbidden(): ReactNode {
  const { role, email } = useMe();
  if (role === null) return <SignedOut />;
  return (
    <Empty icon={Lock} title="Your role can't open this" action={<HomeLink />}>
      {email} is a {role}. An admin can change that.
    </Empty>
  );
}

export function HomeLink(): ReactNode {
  const href = homeOf(useMe().role);
  return <ButtonLink href={href}>Go to {href === "/" ? "the overview" : "the start"}</ButtonLink>;
}
