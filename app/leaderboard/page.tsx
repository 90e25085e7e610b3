import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Leaderboard } from "@/components/leaderboard/leaderboard";

export const metadata: Metadata = { title: "Leaderboard" };

export default function Page(): ReactNode {
  return <Leaderboard />;
}
