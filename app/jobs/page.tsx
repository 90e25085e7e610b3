import type { Metadata } from "next";

export { JobsPage as default } from "@/components/platform/jobs/jobs-page";
export const metadata: Metadata = { title: "Jobs" };
