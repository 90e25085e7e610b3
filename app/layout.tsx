import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./globals.css";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Providers } from "@/components/shell/providers";
import { TopBar } from "@/components/shell/top-bar";

export const metadata: Metadata = {
  title: { default: "Bugsmith", template: "%s · Bugsmith" },
  description: "Real bugs in AI agents' harnesses, verified, reviewed and released as Live-Harness-Bench.",
  icons: "/icon.svg",
};

// Nothing is prerendered, so an installed package never writes a page cache into itself.
export const dynamic = "force-dynamic";

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en" suppressHydrationWarning>
      <body>
        <Providers>
          <TopBar />
          <main>{children}</main>
        </Providers>
      </body>
    </html>
  );
}
