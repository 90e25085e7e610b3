import type { Metadata } from "next";

export { GuardsPage as default } from "@/components/guard/guards-page";
export const metadata: Metadata = { title: "Guard a commit" };
