"use client";

import {
  MutationCache,
  matchMutation,
  notifyManager,
  QueryCache,
  QueryClient,
  QueryClientProvider,
} from "@tanstack/react-query";
import { ThemeProvider } from "next-themes";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { type CSSProperties, type ReactNode, useState } from "react";
import { Toaster, toast } from "sonner";
import { api, explain, isRefusal, isSignedOut } from "@/components/api";
import { FirstMe } from "@/components/platform/accounts/me";
import { askToSignIn, SignInAgain } from "@/components/platform/accounts/sign-in-page";
import type { MeView } from "@/server/platform";

const TOAST_COLOURS = {
  "--normal-bg": "var(--color-panel)",
  "--normal-text": "var(--color-ink)",
  "--normal-border": "var(--color-strong-line)",
  fontFamily: "inherit",
} as CSSProperties;

// With the default, a timer, a second press could send a form again before its button showed that it was busy.
notifyManager.setScheduler(queueMicrotask);

function createQueryClient(): QueryClient {
  const queryClient: QueryClient = new QueryClient({
    queryCache: new QueryCache({
      // The session has ended, or the role has changed.
      onError(error) {
        if (!isRefusal(error) || (error.status !== 401 && error.status !== 403)) return;
        void queryClient.invalidateQueries({ queryKey: api.accounts.me.key() });
      },
    }),
    // A server on loopback answers whether or not the browser thinks that it is online.
    defaultOptions: {
      queries: { networkMode: "always", retry: (failures, error) => failures < 1 && !isRefusal(error) },
      mutations: { networkMode: "always" },
    },
    mutationCache: new MutationCache({
      // An autosave or a lease's renewal changes too little to be worth asking for everything again.
      onSettled: (_data, _error, _variables, _context, mutation) =>
        mutation.meta?.quiet || queryClient.invalidateQueries(),
      onError(error, _variables, _context, mutation) {
        const { meta } = mutation;
        const isSigningIn = matchMutation({ mutationKey: api.accounts.signIn.key() }, mutation);
        // A dialog that an autosave opened would take the keys from someone who is typing.
        if (isSignedOut(error) && !isSigningIn && !meta?.isAutomatic) askToSignIn();
        else if (!meta?.showsItsError) toast.error(explain(error));
      },
    }),
  });
  return queryClient;
}

export function Providers({ me, nonce, children }: { me: MeView; nonce?: string; children: ReactNode }): ReactNode {
  const [queryClient] = useState(createQueryClient);
  return (
    <ThemeProvider attribute="class" disableTransitionOnChange nonce={nonce}>
      <QueryClientProvider client={queryClient}>
        <FirstMe value={me}>
          <NuqsAdapter>{children}</NuqsAdapter>
          {me.email && <SignInAgain email={me.email} />}
        </FirstMe>
        <Toaster position="bottom-center" style={TOAST_COLOURS} visibleToasts={2} />
      </QueryClientProvider>
    </ThemeProvider>
  );
}
