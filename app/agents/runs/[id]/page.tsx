import type { Metadata } from "next";
import { AgentRunPage } from "@/components/lab/agents/run-page";
import { numberedPage } from "../../../reader";

export const metadata: Metadata = { title: "Agent run" };

export default numberedPage(AgentRunPage);
