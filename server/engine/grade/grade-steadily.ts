import { isDeepStrictEqual } from "node:util";
import { CouldNotRun } from "../base/errors";
import { STARTS_UNWATCHED_CHILD } from "../checks/disturbance";
import { allChecks, type TamperChecks } from "../checks/tampering";
import type { Bench, EnginePorts, Task } from "../ports";
import { runOnce, type TestRun } from "../run-tests";
import { type Grade, gradeRun, type Repeat, requiredIds, statusOf } from "../task";
import { rule, type Terms, unfitTests } from "./confirmation";
import { goldOf, officialTests } from "./official-tests";
import { findTamperChecks } from "./tamper-checks";

export interface Grading extends Omit<Terms, "timeoutSeconds" | "checks"> {
  bench: Bench;
  patch: string;
  /** Unless they are confirmed, every check is assumed, and tried on the gold patch before it counts. Null is none. */
  checks: TamperChecks | undefined | null;
}

export interface Confirmation {
  /** The runs other than the deciding one, in the order that they were made. */
  repeats: Repeat[];
  /** The runs in which the gold patch failed a required test, for no reason of the machine's. */
  gold_failures: Repeat[];
}

/** `notes` say what the grade rests on. With no `grade`, the gold patch fails too, and `reason` says how. */
export type Steadily = Confirmation &
  ({ grade: Grade; notes: string[]; run: TestRun; reusable: boolean } | { reason: string });

const TIMES_GOLD = 2;

/** Neither the empty patch nor the gold patch can have cheated. */
export const isSuspect = ({ bench, patch }: Grading, ports: EnginePorts): boolean =>
  patch !== "" && patch !== goldOf(bench.target.content, ports).patch;

function assumedChecks({ bench, patch, checks }: Grading): TamperChecks | undefined {
  // An empty patch has nothing to tamper with.
  if (patch === "" || checks === null) return undefined;
  if (checks?.confirmed) return checks;
  return { ...allChecks(bench.target.content.test_files), expected_failures: checks?.expected_failures ?? [] };
}

/**
 * Grades a patch on one set of tests, with as many runs of it and of the gold patch as its verdict needs.
 * It throws where the machine kept it from any.
 */
export async function gradeSteadily(grading: Grading, ports: EnginePorts, task: Task): Promise<Steadily> {
  const { bench, required, control } = grading;
  const patches = { patch: grading.patch, gold: goldOf(bench.target.content, ports).patch };
  const made: { of: Repeat["of"]; run: TestRun }[] = [];
  let runs: Record<Repeat["of"], TestRun[]> = { patch: [], gold: [] };
  let checks = assumedChecks(grading);
  let hasTriedChecks = false;
  let timeoutSeconds = bench.target.timeout_seconds;
  const code = [patches.gold, ...(await officialTests(bench.target, ports)).values()];
  const hasUnwatchedChild = code.some((text) => STARTS_UNWATCHED_CHILD.test(text));

  /** Planted tests that misbehave beside the gold patch could be what went wrong. */
  function doubtsChecks(of: Repeat["of"], run: TestRun): boolean {
    if (!checks || hasTriedChecks || run.ending !== "finished" || run.killed) return false;
    const { outcome } = gradeRun(run, required, timeoutSeconds, checks);
    if (outcome === "resolved") return false;
    if (of === "gold" || control === "gold") return outcome === "tampered" || !checks.confirmed;
    return !checks.confirmed && run.observed.planted.some(({ status }) => status !== "failed");
  }

  for (;;) {
    const ruling = rule(runs, { ...grading, checks, timeoutSeconds });
    if (!("next" in ruling)) {
      if ("noVerdict" in ruling && ruling.noVerdict === "disturbed") throw new CouldNotRun("disturbed", ruling.reason);
      const repeats = made
        .filter(({ run }) => !("run" in ruling) || run !== ruling.run)
        .map(({ of, run }) => describeRepeat(of, run, grading));
      const goldRuns = control === "gold" ? runs.patch : runs.gold;
      const unfit = unfitTests(goldRuns, required);
      const gold_failures = goldRuns
        .filter(({ killed, report }) => !killed && unfit.some((id) => statusOf(report, id) !== "passed"))
        .map((run) => describeRepeat("gold", run, grading));
      return { ...("grade" in ruling ? ruling : { reason: ruling.reason }), repeats, gold_failures };
    }

    const of = ruling.next;
    const again = made.length > 0 ? "Running the tests again" : "Applying the patch and running the tests";
    task.step(of === "gold" ? "Running the gold patch in the same conditions" : again, 1 - 0.4 * 0.8 ** made.length);
    const target = { ...bench.target, timeout_seconds: timeoutSeconds };
    // Receipts could break a test. One run can fail the fix's tests, so there the gold patch must have passed with them.
    const takesReceipts =
      made.length === 0 && (checks?.receipts || grading.checks === null) && isSuspect(grading, ports);
    const vouching = takesReceipts ? requiredIds(required) : [];
    const options = {
      plantIn: checks?.planted_in,
      unfitHelpers: checks?.unfit_helpers,
      vouching,
      seed: runs[of].length,
    };
    const run = await runOnce({ ...bench, target }, patches[of], ports, task, options);
    run.strained ||= hasUnwatchedChild;
    made.push({ of, run });
    runs[of].push(run);
    // Where the gold patch only just made it, a right patch might just not.
    if (of === "gold" && run.ending === "finished") {
      timeoutSeconds = Math.max(timeoutSeconds, Math.ceil((TIMES_GOLD * run.record.duration_ms) / 1000));
    }

    if (!doubtsChecks(of, run)) continue;
    hasTriedChecks = true;
    task.step("Trying the checks for tampering on the gold patch", 0.8);
    const { checks: found } = await findTamperChecks(bench, required, ports, { ...task, log() {} });
    const alike = { confirmed: true, receipts: true };
    if (found && !isDeepStrictEqual({ ...found, ...alike }, { ...checks, ...alike })) {
      runs = { patch: [], gold: [] };
    }
    checks = found ?? checks;
  }
}

function describeRepeat(of: Repeat["of"], run: TestRun, { required, bench }: Grading): Repeat {
  const { outcome, reason } = gradeRun(run, required, bench.target.timeout_seconds);
  const { sandbox, log_blob, duration_ms } = run.record;
  const passed = outcome === "resolved";
  return {
    of,
    passed,
    reason: run.killed && !passed ? "A process was killed." : reason,
    sandbox,
    log_blob,
    duration_ms,
  };
}
