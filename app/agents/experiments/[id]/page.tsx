import type { Metadata } from "next";
import { ExperimentPage } from "@/components/lab/experiments/experiment-page";
import { numberedPage } from "../../../reader";

export const metadata: Metadata = { title: "Experiment" };

export default numberedPage(ExperimentPage);
