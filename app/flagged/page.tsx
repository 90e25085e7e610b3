import type { Metadata } from "next";

export { FlaggedPage as default } from "@/components/grade/submissions/flagged";
export const metadata: Metadata = { title: "Flagged predictions" };
