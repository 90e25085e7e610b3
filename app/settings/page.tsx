import type { Metadata } from "next";

export { SettingsPage as default } from "@/components/main/settings/settings-page";
export const metadata: Metadata = { title: "Settings" };
