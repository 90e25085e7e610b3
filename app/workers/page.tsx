import type { Metadata } from "next";

export { WorkersPage as default } from "@/components/jobs/workers-page";
export const metadata: Metadata = { title: "Workers" };
