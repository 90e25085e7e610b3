import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SubmitPage } from "@/components/grading/submit-page";

export const metadata: Metadata = { title: "Submit" };

export default function Page(): ReactNode {
  return <SubmitPage />;
}
