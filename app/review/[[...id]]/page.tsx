import type { Metadata } from "next";

export { ReviewFrame as default } from "@/components/review/workbench/review-frame";
export const metadata: Metadata = { title: "Review" };
