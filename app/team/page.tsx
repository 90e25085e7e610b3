import type { Metadata } from "next";

export { TeamPage as default } from "@/components/platform/accounts/team-page";
export const metadata: Metadata = { title: "Team" };
