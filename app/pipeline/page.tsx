import type { Metadata } from "next";
import type { ReactNode } from "react";
import { PipelinePage } from "@/components/pipeline/pipeline-page";

export const metadata: Metadata = { title: "Pipeline" };

export default function Page(): ReactNode {
  return <PipelinePage />;
}
