import type { Metadata } from "next";

export { NewExperimentPage as default } from "@/components/lab/experiments/new-experiment";
export const metadata: Metadata = { title: "New experiment" };
