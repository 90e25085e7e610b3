import { z } from "zod";
import type { Finding, RoundEnding, RoundOutcome } from "../../engine/task";

/** Where an attempt begins. `start` fetches the fix and applies the rules, and the next two ask the model first. */
export const startingStageSchema = z.enum(["start", "environment", "test", "verify"]);
export type StartingStage = z.infer<typeof startingStageSchema>;

export const modelActionSchema = z.enum(["repair_environment", "write_test", "revise_both"]);
export type ModelAction = z.infer<typeof modelActionSchema>;

/** Only rounds from before suites have "drop_related". */
export const actionSchema = z.enum(["rules", "reuse", "drop_related", "verify_again", ...modelActionSchema.options]);
export type Action = z.infer<typeof actionSchema>;

export const isModelAction = (action: Action): action is ModelAction => modelActionSchema.safeParse(action).success;

/** With one of these, no test has run, so nothing is known about the bug. */
export function isBrokenEnvironment(outcome: RoundOutcome): boolean {
  return outcome === "build_failed" || outcome === "smoke_failed" || outcome === "environment_refused";
}

const OUTCOME_OF_CAUSE: Partial<Record<NonNullable<Finding["cause"]>, RoundOutcome>> = {
  fails_with_fix: "fail_fail",
  passes_without_fix: "pass_pass",
  wrong_failure: "wrong_failure",
  flaky: "flaky",
  unsound_test: "test_rejected",
};

export function endingOf({ cause, reason }: Finding): RoundEnding {
  return { outcome: cause ? (OUTCOME_OF_CAUSE[cause] ?? "run_error") : "verified", reason };
}
