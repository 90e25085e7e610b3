import type { Metadata } from "next";

export { ReviewsPage as default } from "@/components/review/quality/reviews-page";
export const metadata: Metadata = { title: "Reviews" };
