import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Overview } from "@/components/overview/overview";

export const metadata: Metadata = { title: "Overview · Bugsmith" };

export default function Page(): ReactNode {
  return <Overview />;
}
