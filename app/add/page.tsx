import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AddBug } from "@/components/reproduce/candidates/add-bug";
import { RUNNERS } from "@/server/engine/runners";

export const metadata: Metadata = { title: "Add a bug" };

export default function Page(): ReactNode {
  return <AddBug runners={RUNNERS.map(({ label }) => label)} />;
}
