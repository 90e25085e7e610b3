import { z } from "zod";
import { clip, firstLine, listSome, plural } from "../base/text";
import type { FailureMatch, Reported } from "../checks/failures/match";
import { failureMatchSchema, matchFailure, whyUnfair } from "../checks/failures/match";
import { tamperChecksSchema } from "../checks/tampering";
import { signedLines } from "../patch/hunks";
import { filesOf } from "../patch/parse";
import { failureOf, statusOf, type TestReport, type TestStatus, testStatusSchema } from "./test-results";

export const RUNS_PER_SIDE = 3;

const testGroupSchema = z.enum([
  "fail_to_pass",
  "flaky",
  "pass_to_fail",
  "set_aside",
  "fail_to_fail",
  "pass_to_pass",
  "skipped",
]);
export type TestGroup = z.infer<typeof testGroupSchema>;

const testRowSchema = z.object({
  id: z.string(),
  before: z.array(testStatusSchema),
  after: z.array(testStatusSchema),
  group: testGroupSchema,
  match: failureMatchSchema.nullable(),
});
export type TestRow = z.infer<typeof testRowSchema>;

export const findingSchema = z.object({
  state: z.enum(["verified", "not_reproduced"]),
  cause: z
    .enum([
      "no_tests",
      "passes_without_fix",
      "fails_with_fix",
      "wrong_failure",
      "flaky",
      "unsound_test",
      "did_not_apply",
      "timed_out",
      "out_of_memory",
      "too_much_output",
      "out_of_disk",
    ])
    .nullable(),
  reason: z.string(),
  match: failureMatchSchema.nullable(),
  tests: z.array(testRowSchema),
  tamper_checks: tamperChecksSchema.optional().describe("What grading checks for tampering, as the gold patch allows"),
});
export type Finding = z.infer<typeof findingSchema>;

const VERDICTS: readonly FailureMatch["verdict"][] = ["matched", "unclear", "mismatch"];
const bestFirst = (a: FailureMatch, b: FailureMatch): number =>
  VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict);

export function testsIn(finding: Pick<Finding, "tests">, group: TestGroup): string[] {
  return finding.tests.filter((test) => test.group === group).map((test) => test.id);
}

const DRAWS_A_NUMBER = /\b(u?random|secrets|rand)(\(|\.\w|::)|\brandom(Int|Bytes)\(|getRandomValues|Random\b/;

/** Whether the tests draw random numbers, so that a few runs that agree may be luck. */
export function drawsByChance(testPatch: string): boolean {
  return filesOf(testPatch).some((file) => signedLines(file, "+").some((line) => DRAWS_A_NUMBER.test(line)));
}

export function groupOf(before: readonly TestStatus[], after: readonly TestStatus[]): TestGroup {
  if (new Set(before).size > 1 || new Set(after).size > 1) return "flaky";
  if (before[0] === "skipped" || after[0] === "skipped") return "skipped";
  if (after[0] === "passed") return before[0] === "passed" ? "pass_to_pass" : "fail_to_pass";
  return before[0] === "passed" ? "pass_to_fail" : "fail_to_fail";
}

function rowFor(id: string, before: TestReport[], after: TestReport[], reported: Reported): TestRow {
  const statuses = { before: before.map((run) => statusOf(run, id)), after: after.map((run) => statusOf(run, id)) };
  const group = groupOf(statuses.before, statuses.after);
  if (group !== "fail_to_pass") return { id, ...statuses, group, match: null };

  const file = after[0]?.tests.get(id)?.file ?? "";
  const failures = before.flatMap((run) => failureOf(run, id, file) ?? []);
  if (failures.length < before.length) {
    const match: FailureMatch = { verdict: "mismatch", reason: "It does not run at all before the fix.", excerpt: "" };
    return { id, ...statuses, group: "set_aside", match };
  }
  // The failure has to be the reported one in every run, so the worst run decides.
  const matches = failures.map((failure) => matchFailure(failure, reported)).sort(bestFirst);
  const isUnfair = failures.some((failure) => whyUnfair(failure, reported));
  return { id, ...statuses, group: isUnfair ? "set_aside" : group, match: matches.at(-1) ?? null };
}

export function whyNothingFlips(tests: TestRow[], after: TestReport[]): Pick<Finding, "cause" | "reason"> {
  const flaky = testsIn({ tests }, "flaky");
  if (flaky.length > 0) {
    return { cause: "flaky", reason: `No test fails and then passes in every run. Flaky: ${listSome(flaky)}.` };
  }
  const failing = [...testsIn({ tests }, "fail_to_fail"), ...testsIn({ tests }, "pass_to_fail")];
  const failure = after[0]?.tests.get(failing[0] ?? "")?.failure ?? after[0]?.loadFailures.values().next().value;
  if (failing.length > 0 || failure) {
    const detail = failure ? `: ${clip(firstLine(failure.message), 240)}` : ".";
    return { cause: "fails_with_fix", reason: `${failing[0] ?? "The test file"} fails with the fix applied${detail}` };
  }
  return testsIn({ tests }, "pass_to_pass").length > 0
    ? { cause: "passes_without_fix", reason: "Every test passes without the fix, so none of them shows the bug." }
    : {
        cause: "no_tests",
        reason:
          "No test ran: the runner found none, or skipped them all. A runner finds only what is marked or named as a test: in test() or it(), test_* for pytest, Test* for Go, #[test] or @Test.",
      };
}

function withoutFiles({ tests, loadFailures }: TestReport, files: readonly string[]): TestReport {
  return {
    tests: new Map([...tests].filter(([, { file }]) => !files.includes(file))),
    loadFailures: new Map([...loadFailures].filter(([file]) => !files.includes(file))),
  };
}

const idsIn = (runs: TestReport[]): Set<string> => new Set(runs.flatMap((run) => [...run.tests.keys()]));

function conclusion(id: string, match: FailureMatch, tests: TestRow[]): Finding {
  if (match.verdict === "mismatch") {
    const reason = `${id} fails before the fix for another reason. ${match.reason}`;
    return { state: "not_reproduced", cause: "wrong_failure", reason, match, tests };
  }
  const flipped = plural(testsIn({ tests }, "fail_to_pass").length, "test");
  const reason = `${flipped} failed before the fix and passed after it, in ${tests[0]?.before.length} runs of each. ${match.reason}`;
  return { state: "verified", cause: null, reason, match, tests };
}

/** The finding once the model has read the failures that rules could not tell. Each test keeps what rules said of it. */
export function withModelMatch({ tests }: Finding, match: FailureMatch): Finding {
  return conclusion(tests.find((test) => test.match?.verdict === "unclear")?.id ?? "The test", match, tests);
}

/** What repeated runs before and after the fix show. Related tests are listed, but don't decide it. */
export function deriveFinding(
  before: TestReport[],
  after: TestReport[],
  reported: Reported,
  relatedFiles: readonly string[] = [],
  seenToFlake: readonly string[] = [],
  leftOut: readonly string[] = [],
): Finding {
  const ownRuns = (runs: TestReport[]): TestReport[] => runs.map((run) => withoutFiles(run, relatedFiles));
  const ownIds = idsIn(ownRuns([...after, ...before]));
  const tests = [...idsIn([...after, ...before])].sort().map((id): TestRow => {
    const row = rowFor(id, before, after, reported);
    if (seenToFlake.includes(id)) return { ...row, group: "flaky", match: null };
    if (leftOut.includes(id) && row.after.includes("passed")) return { ...row, group: "set_aside", match: null };
    return ownIds.has(id) || !row.match ? row : { ...row, group: "set_aside", match: null };
  });
  const own = tests.filter(({ id }) => ownIds.has(id));

  const [best] = own
    .flatMap(({ id, match }) => (match ? [{ id, match }] : []))
    .sort((a, b) => bestFirst(a.match, b.match));
  if (best) return conclusion(best.id, best.match, tests);
  return { state: "not_reproduced", ...whyNothingFlips(own, ownRuns(after)), match: null, tests };
}
