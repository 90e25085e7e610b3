import { clip, plural, squeezeSpaces, visible } from "@/server/engine/base";
import type { BenchView, ComparisonView, LeaderboardView, Sliced, SystemView } from "@/server/grade";
import { type BoardChoice, describeBoard, describePaired, describeSlice, describeStanding } from "@/server/grade/rules";

// What a link to each public page says of it.

const scopeOf = ({ kind, total }: Pick<Sliced, "kind" | "total">, choice: BoardChoice): string =>
  `${plural(total, "instance")} of ${describeSlice(choice.name, choice)}${kind === "reported" ? ", as reported" : ""}`;

export const boardPreview = (board: LeaderboardView, choice: BoardChoice): string =>
  describeBoard(board.entries, scopeOf(board, choice));

export const systemPreview = (system: SystemView, choice: BoardChoice): string =>
  describeStanding(system.standing, scopeOf(system, choice));

export const benchPreview = (bench: BenchView, choice: BoardChoice): string =>
  `${scopeOf(bench, choice)}, with who solved each.`;

export function comparisonPreview(comparison: ComparisonView, choice: BoardChoice): string {
  const { headline, reasoning } = describePaired(comparison.a.name, comparison.b.name, comparison);
  return `${headline}, on ${scopeOf(comparison, choice)}. ${reasoning}`;
}

export const excerpt = (text: string): string => visible(clip(squeezeSpaces(text.slice(0, 2000)), 200)).toWellFormed();
