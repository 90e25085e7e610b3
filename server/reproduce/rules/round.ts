import { z } from "zod";
import { type Cause, dollars } from "../../engine/base";
import type { Finding, RoundEnding, RoundOutcome } from "../../engine/task";

/** Where an attempt begins. `start` fetches the fix and applies the rules, and the next two ask the model first. */
export const startingStageSchema = z.enum(["start", "environment", "test", "verify"]);
export type StartingStage = z.infer<typeof startingStageSchema>;

const modelActionSchema = z.enum(["repair_environment", "write_test", "revise_both"]);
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

export const ACTION_LABELS: Record<Action, string> = {
  rules: "Planned by rule",
  reuse: "Reused a recipe",
  drop_related: "Left out related tests",
  verify_again: "Verified again",
  repair_environment: "Asked the model to repair the environment",
  write_test: "Asked the model for a test",
  revise_both: "Asked the model to revise test or environment",
};

export const OUTCOME_LABELS: Record<RoundOutcome, string> = {
  verified: "Verified",
  no_test: "No test",
  test_rejected: "Test rejected",
  build_failed: "Build failed",
  smoke_failed: "Runner didn't start",
  environment_refused: "Environment refused",
  fail_fail: "Fails with the fix too",
  pass_pass: "Passes without the fix",
  wrong_failure: "Another failure",
  flaky: "Flaky",
  run_error: "No result",
  no_answer: "No proposal",
};

const CAUSE_LABELS: Partial<Record<RoundOutcome | Cause, string>> = {
  ...OUTCOME_LABELS,
  bad_input: "Unusable input",
  engine_down: "Engine down",
  needs_opt_in: "No container engine",
  refused: "The model's endpoint refused",
  model_down: "Model unavailable",
};

export function causeLabel(cause: RoundOutcome | Cause): string {
  return CAUSE_LABELS[cause] ?? cause.replaceAll("_", " ").replace(/^./, (letter) => letter.toUpperCase());
}

export const costLabel = ({ cost_usd }: { cost_usd: number | null }): string =>
  cost_usd === null ? "cost unknown" : dollars(cost_usd);

export function durationLabel(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  return seconds < 100 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
}
