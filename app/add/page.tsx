import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AddBug } from "@/components/candidates/add-bug";

export const metadata: Metadata = { title: "Add a bug" };

export default function Page(): ReactNode {
  return <AddBug />;
}
