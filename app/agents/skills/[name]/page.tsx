import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SkillPage } from "@/components/lab/skills/skill-page";

export const metadata: Metadata = { title: "Skill" };

export default async function Page({ params }: { params: Promise<{ name: string }> }): Promise<ReactNode> {
  const { name } = await params;
  return <SkillPage key={name} name={name} />;
}
