import { z } from "zod";
import type { Recipe } from "../../engine/languages/recipe";
import type { Finding } from "../verification";
import type { VersionContent } from "../version";

/** Where an attempt begins. `start` fetches the fix and applies the rules, and the next two ask the model first. */
export const startingStageSchema = z.enum(["start", "environment", "test", "verify"]);
export type StartingStage = z.infer<typeof startingStageSchema>;

export const modelActionSchema = z.enum(["repair_environment", "write_test", "revise_both"]);
export type ModelAction = z.infer<typeof modelActionSchema>;

/** Only rounds from before suites have "drop_related". */
export const actionSchema = z.enum(["rules", "reuse", "drop_related", "verify_again", ...modelActionSchema.options]);
export type Action = z.infer<typeof actionSchema>;

export const isModelAction = (action: Action): action is ModelAction => modelActionSchema.safeParse(action).success;

export const outcomeSchema = z.enum([
  "verified",
  "no_test",
  "test_rejected",
  "build_failed",
  "smoke_failed",
  "environment_refused",
  "fail_fail",
  "pass_pass",
  "wrong_failure",
  "flaky",
  "run_error",
  "no_answer",
]);
export type Outcome = z.infer<typeof outcomeSchema>;

/** How a round ended. */
export interface Ending {
  outcome: Outcome;
  reason: string;
}

/** With one of these, no test has run, so nothing is known about the bug. */
export function isBrokenEnvironment(outcome: Outcome): boolean {
  return outcome === "build_failed" || outcome === "smoke_failed" || outcome === "environment_refused";
}

const OUTCOME_OF_CAUSE: Partial<Record<NonNullable<Finding["cause"]>, Outcome>> = {
  fails_with_fix: "fail_fail",
  passes_without_fix: "pass_pass",
  wrong_failure: "wrong_failure",
  flaky: "flaky",
  unsound_test: "test_rejected",
};

export function endingOf({ cause, reason }: Finding): Ending {
  return { outcome: cause ? (OUTCOME_OF_CAUSE[cause] ?? "run_error") : "verified", reason };
}

export interface TestFile {
  path: string;
  content: string;
}

/** What a round puts to the test. */
export interface Draft {
  content: VersionContent;
  workspace_blob: string;
  /** Where narrowing starts, for a release source whose gold patch nobody has limited. */
  start_patch_blob: string | null;
  /** The given or the model's test. Null where the fix's own are used. */
  test: TestFile | null;
  /** The rules' recipe, while a neighbour's is tried in its place. */
  by_rule?: Recipe;
}
