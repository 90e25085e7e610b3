import type { Metadata } from "next";
import { AuditPage } from "@/components/review/quality/audit-page";
import { numberedPage } from "../../../reader";

export const metadata: Metadata = { title: "Audit" };

export default numberedPage(AuditPage);
