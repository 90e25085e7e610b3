import type { Metadata } from "next";

export { SettingsPage as default } from "@/components/settings/settings-page";
export const metadata: Metadata = { title: "Settings" };
