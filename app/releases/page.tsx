import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ReleasesPage } from "@/components/releases/releases-page";

export const metadata: Metadata = { title: "Releases" };

export default function Page(): ReactNode {
  return <ReleasesPage />;
}
