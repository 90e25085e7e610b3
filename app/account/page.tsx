import type { Metadata } from "next";

export { AccountPage as default } from "@/components/platform/accounts/account-page";
export const metadata: Metadata = { title: "Your account" };
