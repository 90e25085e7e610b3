import type { Metadata } from "next";

export { WorkersPage as default } from "@/components/platform/jobs/workers-page";
export const metadata: Metadata = { title: "Workers" };
