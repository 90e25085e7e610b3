import type { Metadata } from "next";

export { ImportPage as default } from "@/components/collect/imports/import-page";
export const metadata: Metadata = { title: "Import" };
