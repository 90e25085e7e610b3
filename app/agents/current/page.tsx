import type { Metadata } from "next";

export { CurrentPage as default } from "@/components/loop/current-page";
export const metadata: Metadata = { title: "Current agent" };
