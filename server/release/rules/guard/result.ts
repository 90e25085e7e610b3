import { z } from "zod";
import { plural, repoFromUrl } from "../../../engine/base";
import { repository, revision, testStatusSchema, type VersionContent } from "../../../engine/task";

const guardCauseSchema = z.enum([
  "cannot_load",
  "changed_interface",
  "missing_test",
  "did_not_finish",
  "build_failed",
  "no_tests",
  "no_package",
  "erratum",
]);
export type GuardCause = z.infer<typeof guardCauseSchema>;

export const guardResultSchema = z.object({
  instance_id: z.string(),
  title: z.string(),
  state: z.enum(["bug_back", "no_longer_runs", "skipped", "still_fixed"]),
  cause: guardCauseSchema.nullable().describe("Why it no longer runs, or was skipped"),
  reason: z.string(),
  notes: z.array(z.string()).describe("Where it was not run just as it was released"),
  tests: z
    .array(z.object({ id: z.string(), status: testStatusSchema }))
    .describe("Its FAIL_TO_PASS here, if a run finished"),
  logs: z.array(z.object({ kind: z.enum(["build", "run"]), title: z.string(), log_blob: z.string() })),
});
export type GuardResult = z.infer<typeof guardResultSchema>;

export const guardOutcomeSchema = z.enum(["clear", "incomplete", "bug_back", "could_not_run"]);
type GuardOutcome = z.infer<typeof guardOutcomeSchema>;

type Counted = Pick<GuardResult, "state" | "tests">;

export function countResults(results: readonly Counted[]): Record<GuardResult["state"], number> {
  const counts = { bug_back: 0, no_longer_runs: 0, skipped: 0, still_fixed: 0 };
  for (const { state } of results) counts[state]++;
  return counts;
}

/** Where no test runner came to its end, nothing is known, and that must not pass for good news. */
export function guardOutcome(results: readonly Counted[]): GuardOutcome {
  if (results.some(({ state }) => state === "bug_back")) return "bug_back";
  if (results.every(({ tests }) => tests.length === 0)) return "could_not_run";
  return results.every(({ state }) => state === "still_fixed") ? "clear" : "incomplete";
}

export function guardPasses(results: readonly Counted[], strict: boolean): boolean {
  const outcome = guardOutcome(results);
  return outcome === "clear" || (outcome === "incomplete" && !(strict && countResults(results).no_longer_runs > 0));
}

export function describeGuard(results: readonly Counted[]): string {
  const { bug_back, no_longer_runs, skipped, still_fixed } = countResults(results);
  const parts = [
    bug_back > 0 && `${bug_back} back`,
    still_fixed > 0 && `${still_fixed} still fixed`,
    no_longer_runs > 0 && `${no_longer_runs} whose tests no longer run`,
    skipped > 0 && `${skipped} skipped`,
  ];
  const caveat = bug_back + still_fixed === 0 ? " Nothing is known of whether a bug is back." : "";
  return `Of ${plural(results.length, "released bug")}: ${parts.filter(Boolean).join(", ")}.${caveat}`;
}

export const guardRequestSchema = z.object({
  repo: repository.describe("A folder or a git URL"),
  ref: revision.describe("A commit, tag or branch"),
  release: z.string().optional().describe("By default, the latest"),
  as: z
    .string()
    .refine((name) => repoFromUrl(name) !== null, "must be OWNER/NAME")
    .transform((name) => repoFromUrl(name) as string)
    .optional()
    .describe("Whose released bugs to look for. By default, the remote's or the folder's name says"),
  strict: z.union([z.boolean(), z.stringbool()]).default(false).describe("A test that no longer runs fails it too"),
});

export interface RunnableBug {
  content: VersionContent;
  required: { failToPass: readonly string[]; passToPass: readonly string[] };
  /** What its tests said when the bug was there. */
  failure: string | null;
  /** Null where only the repository's history has the buggy commit. */
  workspace_blob: string | null;
}

export type SkippedBug = Pick<GuardResult, "instance_id" | "title" | "cause" | "reason">;

export type GuardedBug = RunnableBug | SkippedBug;
