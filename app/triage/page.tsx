import type { Metadata } from "next";

export { TriageFrame as default } from "@/components/collect/triage/triage-frame";
export const metadata: Metadata = { title: "Triage" };
