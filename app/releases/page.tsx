import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ReleasesPage } from "@/components/release/releases/releases-page";
import { Answered, api, ask, preview } from "../reader";

export const metadata: Metadata = preview("Releases", "Real bugs in AI agents' harnesses, frozen for download.");

export default async function Page(): Promise<ReactNode> {
  await ask(api.releases.list.queryOptions());
  return (
    <Answered>
      <ReleasesPage />
    </Answered>
  );
}
