import { describeGaps } from "../checks/tampering";
import type { EnginePorts, Task } from "../ports";
import { reportOf } from "../run-tests";
import { runnerNamed } from "../runners/list";
import { deriveFinding, type RunRecord, type TestReport, testsIn, type VersionContent } from "../task";
import { type Matching, reportedIn, withMatch } from "./match-by-model";
import type { Verified } from "./verify";

export function storedReport(
  { recipe }: VersionContent,
  run: RunRecord,
  { blobs }: Pick<EnginePorts, "blobs">,
): TestReport {
  const raw = run.report_blob ? blobs.readText(run.report_blob) : "";
  return reportOf(runnerNamed(recipe.runner), raw, run.exit_code, blobs.readText(run.log_blob));
}

/** Verifies a version from the runs of another that differs from it only in words. No test runs. */
export async function reread(
  content: VersionContent,
  earlier: Omit<Verified, "fails_to_load"> & { version: string },
  matching: Matching,
  ports: EnginePorts,
  task: Task,
): Promise<Verified> {
  const { build, runs, version } = earlier;
  const before = runs.before.map((run) => storedReport(content, run, ports));
  const after = runs.after.map((run) => storedReport(content, run, ports));
  const { related_tests, left_out_tests } = content;
  const flaky = testsIn(earlier.finding, "flaky");
  const byRule = deriveFinding(before, after, reportedIn(content, ports), related_tests, flaky, left_out_tests);
  const finding = await withMatch(byRule, { content, before: before[0] }, matching, ports, task);

  const tamper_checks = finding.state === "verified" ? earlier.finding.tamper_checks : undefined;
  const whose = `The runs are those of version ${version.slice(0, 12)}, which has the same code and tests.`;
  const reason = [finding.reason, tamper_checks && describeGaps(tamper_checks), whose].filter(Boolean).join(" ");
  task.log(`${reason}\n`);
  const fails_to_load = after.some(({ loadFailures }) => loadFailures.size > 0);
  return { build, runs, finding: { ...finding, reason, tamper_checks }, fails_to_load };
}
