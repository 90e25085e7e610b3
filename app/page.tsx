import type { Metadata } from "next";

export { Overview as default } from "@/components/main/overview/overview";
export const metadata: Metadata = { title: "Overview · Bugsmith" };
