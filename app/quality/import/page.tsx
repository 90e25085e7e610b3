import type { Metadata } from "next";

export { SheetPage as default } from "@/components/review/quality/sheet-page";
export const metadata: Metadata = { title: "Import a label sheet" };
