import type { Metadata } from "next";

export { DiscoveryPage as default } from "@/components/collect/discovery/discovery-page";
export const metadata: Metadata = { title: "Discover" };
