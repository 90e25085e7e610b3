import type { Metadata } from "next";

export { TriageFrame as default } from "@/components/triage/triage-frame";
export const metadata: Metadata = { title: "Triage" };
