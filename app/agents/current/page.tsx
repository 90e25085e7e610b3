import type { Metadata } from "next";

export { CurrentPage as default } from "@/components/lab/loop/current-page";
export const metadata: Metadata = { title: "Current agent" };
