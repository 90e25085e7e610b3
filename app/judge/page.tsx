import type { Metadata } from "next";

export { QualityPage as default } from "@/components/collect/triage/quality-page";
export const metadata: Metadata = { title: "Judge quality" };
