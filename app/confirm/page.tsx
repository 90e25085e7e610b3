import type { Metadata } from "next";

export { ConfirmPage as default } from "@/components/confirm/confirm-page";
export const metadata: Metadata = { title: "Confirm patches" };
