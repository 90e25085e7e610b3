import type { Metadata } from "next";

export { NewExperimentPage as default } from "@/components/experiments/new-experiment";
export const metadata: Metadata = { title: "New experiment" };
