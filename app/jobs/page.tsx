import type { Metadata } from "next";
import type { ReactNode } from "react";
import { JobsPage } from "@/components/jobs/jobs-page";

export const metadata: Metadata = { title: "Jobs" };

export default function Page(): ReactNode {
  return <JobsPage />;
}
