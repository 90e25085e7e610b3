import type { Metadata } from "next";
import { JobPage } from "@/components/platform/jobs/job-page";
import { numberedPage } from "../../reader";

export const metadata: Metadata = { title: "Job" };

export default numberedPage(JobPage);
