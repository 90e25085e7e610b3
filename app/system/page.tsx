import type { Metadata } from "next";

export { SystemPage as default } from "@/components/main/system/system-page";
export const metadata: Metadata = { title: "System" };
