import type { Metadata } from "next";

export { QualityPage as default } from "@/components/quality/quality-page";
export const metadata: Metadata = { title: "Quality" };
