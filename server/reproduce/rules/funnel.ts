import { z } from "zod";
import { PASSED_OVER, type PassedOver, passedOverSchema } from "../../collect/rules";
import { type Miss, missSchema } from "./pipeline";
import { causeLabel } from "./round";

export const FUNNEL_STEPS = {
  commits: "Commits",
  fixes: "Fixes",
  with_tests: "With tests",
  untried: "Not tried yet",
  under_way: "Under way",
  verified: "Verified",
} as const;
export type FunnelStep = keyof typeof FUNNEL_STEPS;
export const funnelStepSchema = z.enum(Object.keys(FUNNEL_STEPS) as [FunnelStep, ...FunnelStep[]]);

export type FunnelGroup = FunnelStep | PassedOver | Miss;

/** Each is a set of a mined repository's commits that can be listed. */
export const FUNNEL_GROUPS = [
  ...new Set(
    [funnelStepSchema, passedOverSchema, ...missSchema.options].flatMap(({ options }): FunnelGroup[] => options),
  ),
];

export function groupLabel(group: FunnelGroup): string {
  const labels: Partial<Record<FunnelGroup, string>> = { ...FUNNEL_STEPS, ...PASSED_OVER };
  return labels[group] ?? causeLabel(group as Miss);
}
