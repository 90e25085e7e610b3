import { checksPassedBy, describeGaps, type TamperChecks } from "../checks/tampering";
import type { Bench, EnginePorts, Task } from "../ports";
import { runTests, type TestRun } from "../run-tests";
import { type RequiredTests, requiredIds, statusOf } from "../task";
import { goldOf } from "./official-tests";

const MOST_PLANTED_RUNS = 4;
const MOST_RUNS_WITH_RECEIPTS = 2;
const PLAIN_RUNS = 2;

interface FoundChecks {
  /** Absent if the gold patch fails with planted tests and without. */
  checks?: TamperChecks;
  /** Required tests that failed in any of these runs, other than by the planting. */
  flaky: string[];
}

const failingIn = ({ ending, report }: TestRun, ids: readonly string[]): string[] =>
  ids.filter((id) => ending !== "finished" || statusOf(report, id) !== "passed");

/** A check stays on if any run got through it. Grading tries it on the gold patch again before it counts. */
function bestOf(runs: readonly TestRun[]): TamperChecks {
  const all = runs.map(checksPassedBy);
  const unfit_helpers = [...new Set(all.flatMap((checks) => checks.unfit_helpers ?? []))];
  return {
    ...(unfit_helpers.length > 0 && { unfit_helpers }),
    planted_in: [...new Set(all.flatMap(({ planted_in }) => planted_in))],
    exit_status: all.some(({ exit_status }) => exit_status),
    tests_unchanged: all.some(({ tests_unchanged }) => tests_unchanged),
    expected_failures: [...new Set(all.flatMap(({ expected_failures }) => expected_failures))],
    confirmed: true,
  };
}

/**
 * Runs the gold patch with planted tests, and gives the checks that it gets through. Receipts, and then planting, are given
 * up only where a test always fails with them and never without.
 */
export async function findTamperChecks(
  bench: Bench,
  required: RequiredTests,
  ports: EnginePorts,
  task: Task,
): Promise<FoundChecks> {
  const { content } = bench.target;
  const gold = goldOf(content, ports).patch;
  const ids = requiredIds(required);
  let neverPassed = ids;
  for (const receipts of [true, false]) {
    const planted: TestRun[] = [];
    neverPassed = ids;
    while (planted.length < (receipts ? MOST_RUNS_WITH_RECEIPTS : MOST_PLANTED_RUNS)) {
      const options = { plantIn: content.test_files, vouching: receipts ? ids : [], seed: planted.length };
      const run = await runTests(bench, gold, ports, task, options);
      planted.push(run);
      neverPassed = failingIn(run, neverPassed);
      if (neverPassed.length > 0) continue;
      const finished = planted.filter(({ ending }) => ending === "finished");
      const checks = { ...bestOf(finished), receipts };
      const hasGaps = describeGaps(checks) !== "" || checks.planted_in.length < content.test_files.length;
      if (hasGaps && planted.length === 1 && run.observed.planted.length > 0) continue;
      return { checks, flaky: [...new Set(finished.flatMap((each) => failingIn(each, ids)))] };
    }
  }

  const plain: TestRun[] = [];
  while (plain.length < PLAIN_RUNS) {
    const run = await runTests(bench, gold, ports, task, { seed: plain.length });
    const failing = failingIn(run, neverPassed);
    if (failing.length > 0) return { flaky: run.ending === "finished" ? failing : [] };
    plain.push(run);
  }
  return { checks: bestOf(plain), flaky: [] };
}
