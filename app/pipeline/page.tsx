import type { Metadata } from "next";

export { PipelinePage as default } from "@/components/reproduce/pipeline/pipeline-page";
export const metadata: Metadata = { title: "Pipeline" };
