import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SubmissionPage } from "@/components/grading/submission-page";

export const metadata: Metadata = { title: "Submission" };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  return <SubmissionPage key={id} id={Number(id)} />;
}
