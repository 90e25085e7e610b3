import type { Metadata } from "next";

export { GuardsPage as default } from "@/components/release/guard/guards-page";
export const metadata: Metadata = { title: "Guard a commit" };
