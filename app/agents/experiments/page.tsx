import type { Metadata } from "next";

export { ExperimentsPage as default } from "@/components/lab/experiments/experiment-page";
export const metadata: Metadata = { title: "Experiments" };
