import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ImportPage } from "@/components/imports/import-page";

export const metadata: Metadata = { title: "Import" };

export default function Page(): ReactNode {
  return <ImportPage />;
}
