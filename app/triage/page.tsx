import type { Metadata } from "next";
import type { ReactNode } from "react";
import { TriageFrame } from "@/components/triage/triage-frame";

export const metadata: Metadata = { title: "Triage" };

export default function Page(): ReactNode {
  return <TriageFrame />;
}
