import type { Metadata } from "next";
import type { ReactNode } from "react";
import { DiscoveryPage } from "@/components/discovery/discovery-page";

export const metadata: Metadata = { title: "Discover" };

export default function Page(): ReactNode {
  return <DiscoveryPage />;
}
