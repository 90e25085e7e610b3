import type { Metadata } from "next";

export { Forbidden as default } from "@/components/platform/accounts/me";
export const metadata: Metadata = { title: "Not for your role" };
