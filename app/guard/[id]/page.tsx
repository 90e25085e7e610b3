import type { Metadata } from "next";
import { GuardPage } from "@/components/release/guard/guard-page";
import { numberedPage } from "../../reader";

export const metadata: Metadata = { title: "Guard" };

export default numberedPage(GuardPage);
