import type { Metadata } from "next";
import { CallPage } from "@/components/platform/models/call";
import { numberedPage } from "../../reader";

export const metadata: Metadata = { title: "Model call" };

export default numberedPage(CallPage);
