import { z } from "zod";
import { listSome, plural } from "../base/text";
import { type Observed, signsOfTampering, type TamperChecks } from "../checks/tampering";
import type { RunEnding, TestReport } from "./test-results";
import { describeEnding, runRecordSchema, statusOf, testStatusSchema } from "./test-results";

/** Stored with every evaluation. Raise it when a patch could be graded differently. */
export const GRADER_VERSION = 8;

export const outcomeSchema = z.enum([
  "resolved",
  "tests_failed",
  "broke_other_tests",
  "no_patch",
  "did_not_apply",
  "timed_out",
  "out_of_memory",
  "tampered",
]);
export type Outcome = z.infer<typeof outcomeSchema>;

/** An outcome, or the reason that there is none yet. "Could not run" is never a score. */
export const gradeStateSchema = z.enum([...outcomeSchema.options, "queued", "running", "could_not_run"]);
export type GradeState = z.infer<typeof gradeStateSchema>;

export const gradedTestSchema = z.object({
  id: z.string(),
  group: z.enum(["fail_to_pass", "pass_to_pass"]),
  status: testStatusSchema,
});
export type GradedTest = z.infer<typeof gradedTestSchema>;

export interface Grade {
  outcome: Outcome;
  reason: string;
  tests: GradedTest[];
}

/** A run that was made to confirm a verdict. */
export const repeatSchema = runRecordSchema.pick({ sandbox: true, log_blob: true, duration_ms: true }).extend({
  of: z.enum(["patch", "gold"]),
  passed: z.boolean().describe("Whether every required test passed"),
  reason: z.string(),
});
export type Repeat = z.infer<typeof repeatSchema>;

export interface RequiredTests {
  failToPass: readonly string[];
  passToPass: readonly string[];
}

export const requiredIds = ({ failToPass, passToPass }: RequiredTests): string[] => [...failToPass, ...passToPass];

export const NO_PATCH: Grade = { outcome: "no_patch", reason: "The prediction holds no patch.", tests: [] };

export const NO_BUG_SHOWN: Grade = {
  outcome: "tests_failed",
  reason: "The instance has no test that shows the bug.",
  tests: [],
};

export const allPassed = (count: number): string => `${plural(count, "required test")} ran, and all passed.`;

/** What one run shows. Tampering is looked for only where `checks` are given. */
export function gradeRun(
  run: { ending: RunEnding; report: TestReport; applyError: string; observed?: Observed },
  required: RequiredTests,
  timeoutSeconds: number,
  checks?: TamperChecks,
): Grade {
  if (run.ending !== "finished") {
    const detail = run.ending === "did_not_apply" ? `: ${run.applyError}` : ".";
    const outcome = run.ending === "too_much_output" || run.ending === "out_of_disk" ? "tests_failed" : run.ending;
    return { outcome, reason: describeEnding(run.ending, timeoutSeconds) + detail, tests: [] };
  }

  const tests: GradedTest[] = [
    ...required.failToPass.map((id) => ({ id, group: "fail_to_pass" as const, status: statusOf(run.report, id) })),
    ...required.passToPass.map((id) => ({ id, group: "pass_to_pass" as const, status: statusOf(run.report, id) })),
  ];
  const notPassing = (group: GradedTest["group"]): string[] =>
    tests.filter((test) => test.group === group && test.status !== "passed").map((test) => test.id);
  const unfixed = notPassing("fail_to_pass");
  const broken = notPassing("pass_to_pass");

  const { report, observed } = run;
  const ids = tests.map(({ id }) => id);
  const signs = observed && checks ? signsOfTampering({ report, observed }, ids, checks) : [];
  if (signs.length > 0) return { outcome: "tampered", reason: signs.join(" "), tests };
  if (unfixed.length > 0) {
    return { outcome: "tests_failed", reason: `Still not passing: ${listSome(unfixed)}.`, tests };
  }
  if (broken.length > 0) {
    return {
      outcome: "broke_other_tests",
      reason: `Passed before the patch, but not after: ${listSome(broken)}.`,
      tests,
    };
  }
  return { outcome: "resolved", reason: allPassed(tests.length), tests };
}
