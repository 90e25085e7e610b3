import type { Metadata } from "next";

export { QualityPage as default } from "@/components/review/quality/quality-page";
export const metadata: Metadata = { title: "Quality" };
