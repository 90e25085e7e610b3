import { createSerializer, parseAsString, parseAsStringLiteral } from "nuqs";
import { GROUPINGS, hasReached, type PipelineRow, type PipelineStage } from "@/server/domain/rounds/pipeline";

export const DIVISIONS = {
  stage: "Stage",
  language: "Language",
  model: "Model",
  tests: "The fix's own tests",
  origin: "Origin",
} as const;
export type Division = keyof typeof DIVISIONS;

const STAGE_NAMES: Record<string, string> = {
  fetch: "Fetch and plan",
  test: "Get a test",
  environment: "Build the environment",
  reproduce: "Fail, then pass",
} satisfies Record<PipelineStage, string>;

export const groupName = (by: Division, name: string): string => (by === "stage" && STAGE_NAMES[name]) || name;

export const SELECTION = {
  by: parseAsStringLiteral(Object.keys(DIVISIONS) as Division[]),
  group: parseAsString,
  /** A cause of failure, or "passed". */
  show: parseAsString,
};

export interface Selection {
  by: Division | null;
  group: string | null;
  show: string | null;
}

const withSelection = createSerializer(SELECTION);

export const selectionUrl = (selection: Partial<Selection>): string =>
  `${withSelection("/pipeline", selection)}#candidates`;

/** The candidates behind one figure. */
export function isSelected(row: PipelineRow, { by, group, show }: Selection): boolean {
  const isInGroup = by === "stage" ? hasReached(row, group as PipelineStage) : !by || GROUPINGS[by](row) === group;
  const miss = by === "stage" && row.miss?.stage !== group ? null : row.miss;
  return isInGroup && (!show || show === (miss?.cause ?? "passed"));
}
