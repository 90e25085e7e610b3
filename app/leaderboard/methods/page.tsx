import type { Metadata } from "next";
import { headers } from "next/headers";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { MethodsPage } from "@/components/grade/leaderboard/methods-page";
import { ORIGIN_HEADER } from "@/server/main";
import { type PageProps, preview, readChoice, reader } from "../../reader";

export const metadata: Metadata = preview("Methods", "How the leaderboard's figures are made, and how to cite them.");

export default async function Page(props: PageProps): Promise<ReactNode> {
  const name = (await readChoice(props))?.name;
  const board = (await reader.boards.list()).find((each) => each.name === name);
  if (name !== undefined && !board) notFound();
  const release = (await reader.releases.list()).find((each) => each.name === name);
  return <MethodsPage board={name} release={release} origin={(await headers()).get(ORIGIN_HEADER) ?? ""} />;
}
