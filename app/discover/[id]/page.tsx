import type { Metadata } from "next";
import { FunnelPage } from "@/components/reproduce/funnel/funnel-page";
import { numberedPage } from "../../reader";

export const metadata: Metadata = { title: "Mined repository" };

export default numberedPage(FunnelPage);
