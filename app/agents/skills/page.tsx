import type { Metadata } from "next";

export { SkillsPage as default } from "@/components/lab/skills/skills-page";
export const metadata: Metadata = { title: "Skills" };
