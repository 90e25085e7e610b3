import type { Metadata } from "next";

export { SubmitPage as default } from "@/components/grading/submit-page";
export const metadata: Metadata = { title: "Submit" };
