import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SystemPage } from "@/components/system/system-page";

export const metadata: Metadata = { title: "System" };

export default function Page(): ReactNode {
  return <SystemPage />;
}
