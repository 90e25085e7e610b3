import type { Metadata } from "next";

export { SubmitPage as default } from "@/components/grade/submissions/submit-page";
export const metadata: Metadata = { title: "Submit" };
