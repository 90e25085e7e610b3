import type { Metadata } from "next";
import type { ReactNode } from "react";
import { QualityPage } from "@/components/triage/quality-page";

export const metadata: Metadata = { title: "Judge quality" };

export default function Page(): ReactNode {
  return <QualityPage />;
}
