import type { Metadata } from "next";

export { InvitationPage as default } from "@/components/platform/accounts/invitation-page";
export const metadata: Metadata = { title: "Invitation" };
