import { z } from "zod";
import type { Recipe } from "../languages/recipe";
import type { VersionContent } from "./version";

export const roundOutcomeSchema = z.enum([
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

export type RoundOutcome = z.infer<typeof roundOutcomeSchema>;

export interface RoundEnding {
  outcome: RoundOutcome;
  reason: string;
}

export interface TestFile {
  path: string;
  content: string;
}

/** What a round puts to the test. */
export interface VersionDraft {
  content: VersionContent;
  workspace_blob: string;
  /** Where narrowing starts, for a release source whose gold patch nobody has limited. */
  start_patch_blob: string | null;
  /** The given or the model's test. Null where the fix's own are used. */
  test: TestFile | null;
  /** The rules' recipe, while a neighbour's is tried in its place. */
  by_rule?: Recipe;
  /** The recipe with all that the project installs, while a lean one is tried. That will do only if these tests pass in it. */
  fuller?: { recipe: Recipe; unless_passing?: string[] };
  /** A lean recipe that verified, and how many tests passed in it with the fix, while the full one is tried. */
  leaner?: { recipe: Recipe; passed: number };
}
