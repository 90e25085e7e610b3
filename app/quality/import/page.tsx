import type { Metadata } from "next";

export { SheetPage as default } from "@/components/quality/sheet-page";
export const metadata: Metadata = { title: "Import a label sheet" };
