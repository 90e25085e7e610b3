import type { Metadata } from "next";

export { ConfirmPage as default } from "@/components/grade/confirm/confirm-page";
export const metadata: Metadata = { title: "Confirm patches" };
