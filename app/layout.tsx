import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./globals.css";
import type { Metadata } from "next";
import { headers } from "next/headers";
import type { ReactNode } from "react";
import { Providers } from "@/components/main/shell/providers";
import { TopBar } from "@/components/main/shell/top-bar";
import { NONCE_HEADER, ORIGIN_HEADER } from "@/server/main";
import { reader } from "./reader";

export async function generateMetadata(): Promise<Metadata> {
  const origin = (await headers()).get(ORIGIN_HEADER) ?? "";
  return {
    metadataBase: URL.canParse(origin) ? new URL(origin) : null,
    title: { default: "Bugsmith", template: "%s · Bugsmith" },
    description: (await reader.bench.get()).description,
    icons: "/icon.svg",
  };
}

// Nothing is prerendered, so an installed package never writes a page cache into itself.
export const dynamic = "force-dynamic";

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const me = await reader.accounts.me();
  const nonce = (await headers()).get(NONCE_HEADER) ?? undefined;
  return (
    <html lang="en" suppressHydrationWarning>
      <body>
        <Providers me={me} nonce={nonce}>
          <TopBar />
          <main>{children}</main>
        </Providers>
      </body>
    </html>
  );
}
