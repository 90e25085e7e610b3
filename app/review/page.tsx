import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ReviewStart } from "@/components/review/review-start";

export const metadata: Metadata = { title: "Review" };

export default function Page(): ReactNode {
  return <ReviewStart />;
}
