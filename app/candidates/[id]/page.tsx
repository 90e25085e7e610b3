import type { Metadata } from "next";
import type { ReactNode } from "react";
import { CandidatePage } from "@/components/reproduce/candidates/candidate-page";

export const metadata: Metadata = { title: "Candidate" };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  return <CandidatePage key={id} id={id} />;
}
