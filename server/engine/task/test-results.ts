import { z } from "zod";

export const sandboxKindSchema = z.enum(["docker", "podman", "local"]);
export type SandboxKind = z.infer<typeof sandboxKindSchema>;

export const testStatusSchema = z.enum(["passed", "failed", "skipped", "missing"]);
export type TestStatus = z.infer<typeof testStatusSchema>;

export interface TestFailure {
  /** The error and its causes, outermost first, each as "Type: message". */
  message: string;
  /** What else the runner attributes to the test, without echoed source code. */
  output: string;
  /** The whole file failed, before or outside any test. */
  whileLoading: boolean;
}

export interface TestResult {
  file: string;
  status: Exclude<TestStatus, "missing">;
  failure?: TestFailure;
  /** The runner was told that it should fail, so it passes by failing. */
  expectsFailure?: boolean;
}

export interface TestReport {
  tests: Map<string, TestResult>;
  /** By file or folder. The key "" stands for the whole run. */
  loadFailures: Map<string, TestFailure>;
}

const runEndingSchema = z.enum([
  "finished",
  "did_not_apply",
  "timed_out",
  "out_of_memory",
  "too_much_output",
  "out_of_disk",
]);
export type RunEnding = z.infer<typeof runEndingSchema>;

/** One run of the tests, as it is stored. */
export const runRecordSchema = z.object({
  sandbox: sandboxKindSchema,
  ending: runEndingSchema,
  exit_code: z.int().nullable(),
  log_blob: z.string(),
  report_blob: z.string().nullable(),
  duration_ms: z.int(),
  planted: z
    .array(z.string())
    .optional()
    .describe("Tests that were planted to fail. They make the exit code a failure's"),
  repairs: z.array(z.string()).optional().describe("What was changed to fit the patch to the code"),
});
export type RunRecord = z.infer<typeof runRecordSchema>;

/** The search of an image for a copy of the fix. */
const fixSearchSchema = z.object({
  verdict: z.enum(["absent", "found", "cant_tell"]),
  reason: z.string(),
  log_blob: z.string(),
  duration_ms: z.int(),
});
export type FixSearch = z.infer<typeof fixSearchSchema>;

export const buildRecordSchema = z.object({
  sandbox: sandboxKindSchema,
  environment: z.string().describe("The image's tag, or the name of the local environment"),
  built_on: z.string().describe("The base image, or the machine's toolchain"),
  toolchain_version: z.string().optional().describe("The version that ran, such as 22.11.0. Only in a verification"),
  platform: z.string().optional().describe("Such as linux/arm64. Version 0.1.0 did not record it"),
  reused: z.boolean(),
  log_blob: z.string(),
  duration_ms: z.int(),
  fix_search: fixSearchSchema.optional().describe("Only in a verification that searched its image"),
});
export type BuildRecord = z.infer<typeof buildRecordSchema>;

/** A test that the report doesn't name has not passed. */
export function statusOf(report: TestReport, id: string): TestStatus {
  return report.tests.get(id)?.status ?? "missing";
}

/** Why a test did not pass: its own failure, or that of the file or folder that holds it. */
export function failureOf(report: TestReport, id: string, file: string): TestFailure | undefined {
  const test = report.tests.get(id);
  if (test) return test.failure;
  for (const [place, failure] of report.loadFailures) {
    if (place === "" || place === file || file.startsWith(`${place}/`)) return failure;
  }
  return undefined;
}

export function describeEnding(ending: Exclude<RunEnding, "finished">, timeoutSeconds: number): string {
  return {
    did_not_apply: "The patch did not apply",
    timed_out: `The tests were still running at the limit of ${timeoutSeconds} s and were stopped`,
    out_of_memory: "The tests ran out of memory",
    out_of_disk: "The tests wrote more to disk than the limit and were stopped",
    too_much_output: "The tests printed more than the limit and were stopped",
  }[ending];
}

export const sandboxStatusSchema = z.object({
  kind: sandboxKindSchema,
  ready: z.boolean().describe("False when an engine that is running, or that BUGSMITH_SANDBOX names, doesn't work"),
  chosen_by_setting: z.boolean(),
  detail: z.string(),
});
export type SandboxStatus = z.infer<typeof sandboxStatusSchema>;

/** A model's steps run as root and may install anything, so they are never run on the machine itself. */
export const mayRevise = (sandbox: SandboxKind): boolean => sandbox !== "local";

export const NEEDS_A_CONTAINER = "A model may revise the environment only where it is built in a container.";

/** A fix cut down to what its tests need, with every run that was made on the way. */
export const narrowingSchema = z.object({
  whole_patch_blob: z.string(),
  narrowed_patch_blob: z.string(),
  changes: z.int().describe("Runs of changed lines in the whole patch"),
  kept: z.int(),
  complete: z.boolean().describe("False where it stopped at its limit, so that more might be taken out"),
  trials: z.array(z.object({ changes: z.int(), passed: z.boolean(), run: runRecordSchema })),
});
export type Narrowing = z.infer<typeof narrowingSchema>;
