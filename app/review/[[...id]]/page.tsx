import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ReviewFrame } from "@/components/review/review-frame";

export const metadata: Metadata = { title: "Review" };

export default function Page(): ReactNode {
  return <ReviewFrame />;
}
