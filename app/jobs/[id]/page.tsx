import type { Metadata } from "next";
import type { ReactNode } from "react";
import { JobPage } from "@/components/jobs/job-page";

export const metadata: Metadata = { title: "Job" };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  return <JobPage key={id} id={Number(id)} />;
}
