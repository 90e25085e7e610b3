import { z } from "zod";
import { plural } from "../base/text";
import { isTestPath } from "../languages/test-paths";
import type { RequiredTests } from "./grading";
import { runRecordSchema } from "./test-results";
import type { VersionContent } from "./version";

/** The suite keeps the tests nearest the change that fit in this time. */
export const SUITE_SECONDS = 600;
const TIMES_THE_MEASURED = 3;

const partSchema = z.object({
  files: z.array(z.string()),
  tests: z.array(z.string()).describe("Those that passed in every run, before and after the fix"),
  seconds_allowed: z.int().min(0).max(86_400).describe("Its time limit, where the usual one is shorter"),
});
export type SuitePart = z.infer<typeof partSchema>;

/** The changed package's other tests, which a patch must keep passing. */
export const suiteSchema = z.object({
  parts: z.array(partSchema).describe("Each is one run. The nearest to the change comes first"),
  files_left_out_for_time: z.int().nonnegative().describe("Test files that the suite had no time for"),
});
export type Suite = z.infer<typeof suiteSchema>;

const unusableFileSchema = z.object({
  file: z.string(),
  reason: z.string(),
  log_blob: z.string(),
  seen: z
    .object({ instance_id: z.string(), text_hash: z.string() })
    .optional()
    .describe("Where it was run, and its text then. Only for a file that the repository's next fixes need not try"),
});
export type UnusableFile = z.infer<typeof unusableFileSchema>;

const evidenceSchema = z.object({
  runs: z.array(z.object({ before: z.array(runRecordSchema), after: z.array(runRecordSchema) })).describe("By part"),
  unusable_files: z.array(unusableFileSchema),
  broken_by_fix: z.array(z.string()),
  flaky: z.array(z.string()),
});
export type SuiteEvidence = z.infer<typeof evidenceSchema>;

export const storedSuiteSchema = suiteSchema.extend({
  evidence: evidenceSchema
    .extend({ job_id: z.int(), verification_id: z.int().describe("The verification that it completes") })
    .optional()
    .describe("Absent where verification found no other test file, or the suite came with an imported release"),
});
export type StoredSuite = z.infer<typeof storedSuiteSchema>;

export const NO_SUITE: Suite = { parts: [], files_left_out_for_time: 0 };

export const suiteTests = (suite: Suite | null | undefined): string[] =>
  suite?.parts.flatMap(({ tests }) => tests) ?? [];

/** The lists that exports and pages give, in which PASS_TO_PASS holds the suite too. */
export function wholeLists(
  own: RequiredTests,
  suite: Suite | null | undefined,
): { failToPass: string[]; passToPass: string[] } {
  return { failToPass: [...own.failToPass], passToPass: [...own.passToPass, ...suiteTests(suite)] };
}

/** The suite as another installation needs it. Undefined where it has nothing to say. */
export function portableSuite(suite: Suite | null | undefined): Suite | undefined {
  return suite && suite.parts.length + suite.files_left_out_for_time > 0 ? suiteSchema.parse(suite) : undefined;
}

/** The limit is in whole minutes, so that measuring again seldom changes it. */
export const secondsAllowedFor = (measuredMs: number): number =>
  Math.floor((measuredMs * TIMES_THE_MEASURED) / 60_000) * 60 + (measuredMs >= 10_000 ? 60 : 0);

/** Rust keeps unit tests in its source files, and those must stay open to a patch. */
export const protectedFiles = (files: readonly string[]): string[] => files.filter(isTestPath);

/** The version with these files of the suite in place of its own tests, and kept from a patch as those are. */
export function withSuiteFiles(content: VersionContent, files: readonly string[]): VersionContent {
  const { related_tests = [], ...rest } = content;
  const test_patch_paths = [...content.test_patch_paths, ...related_tests, ...protectedFiles(files)];
  return { ...rest, test_files: [...files], test_patch_paths };
}

export function describeLeftOut(files: number): string {
  const count = plural(files, "test file", "test files");
  return `The suite takes over ${SUITE_SECONDS / 60} minutes, so it leaves out the ${count} furthest from the change.`;
}
