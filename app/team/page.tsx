import type { Metadata } from "next";

export { TeamPage as default } from "@/components/accounts/team-page";
export const metadata: Metadata = { title: "Team" };
