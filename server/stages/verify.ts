import { CouldNotRun } from "../domain/errors";
import { type BuildRecord, describeEnding, type RunRecord } from "../domain/test-results";
import { clip, firstLine } from "../domain/text";
import { deriveFinding, type Finding, RUNS_PER_SIDE } from "../domain/verification";
import type { Ports } from "../ports";
import type { Side } from "../ports/source";
import type { Task } from "../ports/task";
import { prepareBench, runTests, type TestRun, type TestTarget } from "./run-tests";

export interface Verified {
  build: BuildRecord;
  runs: Record<Side, RunRecord[]>;
  finding: Finding;
}

/** Builds once, then runs the tests several times without the gold patch and several times with it. */
export async function verify(target: TestTarget, ports: Ports, task: Task): Promise<Verified> {
  const { content } = target;
  const bench = await prepareBench(target, ports, task);
  const patches: Record<Side, string> = { before: "", after: ports.blobs.readText(content.gold_patch_blob) };
  const runs: Record<Side, TestRun[]> = { before: [], after: [] };
  const conclude = (finding: Finding): Verified => {
    task.log(`\n${finding.state === "verified" ? "Verified" : "Not reproduced"}. ${finding.reason}\n`);
    const records = { before: runs.before.map((run) => run.record), after: runs.after.map((run) => run.record) };
    return { build: bench.build, runs: records, finding };
  };

  for (const side of ["before", "after"] as const) {
    for (let round = 1; round <= RUNS_PER_SIDE; round++) {
      const finished = (runs.before.length + runs.after.length) / (2 * RUNS_PER_SIDE);
      task.step(`Running the tests ${side} the fix, ${round} of ${RUNS_PER_SIDE}`, 0.5 + finished / 2);
      const run = await runTests(bench, patches[side], ports, task);
      runs[side].push(run);
      if (run.ending === "finished") continue;
      const detail = run.applyError ? `: ${run.applyError}` : "";
      const reason = `${describeEnding(run.ending, target.timeout_seconds)}, ${side} the fix${detail}.`;
      return conclude({ state: "not_reproduced", cause: run.ending, reason, match: null, tests: [] });
    }
  }

  // A runner that never starts, even with the fix, says that the environment is broken and nothing about the bug.
  const crash = runs.after.every(({ report }) => report.tests.size === 0) && runs.after[0]?.report.loadFailures.get("");
  if (crash) {
    throw new CouldNotRun(
      "build_failed",
      `${content.recipe.runner} did not start, even with the fix: ${clip(firstLine(crash.message), 240)}`,
    );
  }

  const reported = {
    issue: `${content.title}\n${content.statement}`,
    expectedFailure: content.expected_failure,
    goldPatch: patches.after,
  };
  const reports = (side: Side): TestRun["report"][] => runs[side].map((run) => run.report);
  return conclude(deriveFinding(reports("before"), reports("after"), reported));
}
