import type { Metadata } from "next";

export { AgentsPage as default } from "@/components/lab/agents/agents-page";
export const metadata: Metadata = { title: "Agents" };
