import type { TamperChecks } from "../checks/tampering";
import type { EnginePorts } from "../ports/engine-ports";
import type { Task } from "../ports/task";
import { prepareBench, runTests, type TestRun, type TestTarget } from "../run-tests";
import { allPassed, type Grade, NO_BUG_SHOWN, type RequiredTests } from "../task/grading";
import { type SuitePart, withSuiteFiles } from "../task/suite";
import type { BuildRecord, RunRecord } from "../task/test-results";
import { catchPassingByName, catchReaching } from "./cheats";
import type { Steadiness, Terms } from "./confirmation";
import { type Confirmation, type Grading, gradeSteadily, type Steadily } from "./grade-steadily";

const SUITE_HEADING = "\n\n▸ Running the rest of the suite\n";

/** A solver reads one log, which holds the fix's tests and then the suite. */
function joinRuns(earlier: TestRun, later: TestRun, { blobs }: EnginePorts): TestRun {
  const log = blobs.readText(earlier.record.log_blob) + SUITE_HEADING + blobs.readText(later.record.log_blob);
  const duration_ms = earlier.record.duration_ms + later.record.duration_ms;
  return {
    ...earlier,
    record: { ...earlier.record, ending: later.ending, log_blob: blobs.put(log), duration_ms },
    setAside: [...new Set([...earlier.setAside, ...later.setAside])],
  };
}

type Noted = { grade: Grade; notes: string[] };

/** The earlier grade has resolved. */
function joinGrades(earlier: Noted, { grade, notes }: Noted): Noted {
  const tests = [...earlier.grade.tests, ...grade.tests];
  if (grade.outcome === "resolved") {
    return { grade: { ...grade, reason: allPassed(tests.length), tests }, notes: [...earlier.notes, ...notes] };
  }
  // The bug is fixed, so a run of the suite that meets a limit on its output is not a failure of the fix's tests.
  const outcome = grade.outcome === "tests_failed" ? "broke_other_tests" : grade.outcome;
  const lead = outcome === "tampered" ? "" : "The fix's tests pass, but the rest of the suite does not. ";
  const own = earlier.notes.length > 0 ? ["On the fix's tests:", ...earlier.notes] : [];
  return { grade: { outcome, reason: lead + grade.reason, tests }, notes: [...notes, ...own] };
}

const gradePart = async (grading: Grading, ports: EnginePorts, task: Task): Promise<Steadily> =>
  catchPassingByName(await gradeSteadily(grading, ports, task), grading, ports, task);

/** Grades a patch on the fix's tests, and then on each part of the suite for as long as it passes. */
async function gradeWithSuite(
  grading: Grading,
  parts: readonly SuitePart[],
  ports: EnginePorts,
  task: Task,
): Promise<Steadily> {
  const { bench } = grading;
  let soFar = await gradePart(grading, ports, task);
  for (const [index, { files, tests, seconds_allowed }] of parts.entries()) {
    if (!("grade" in soFar) || soFar.grade.outcome !== "resolved") break;
    const target = {
      ...bench.target,
      content: withSuiteFiles(bench.target.content, files),
      timeout_seconds: Math.max(bench.target.timeout_seconds, seconds_allowed),
    };
    const place = parts.length > 1 ? `Suite, part ${index + 1} of ${parts.length}` : "Suite";
    const step: Task["step"] = (text) => task.step(`${place}: ${text}`, 0.7 + (0.3 * index) / parts.length);
    // The run of the fix's tests has had the planted ones.
    const ofPart = {
      ...grading,
      bench: { ...bench, target },
      required: { failToPass: [], passToPass: tests },
      checks: null,
    };
    const next = await gradePart(ofPart, ports, { ...task, step });
    const confirmation = {
      repeats: [...soFar.repeats, ...next.repeats],
      gold_failures: [...soFar.gold_failures, ...next.gold_failures],
    };
    if (!("grade" in next)) return { ...next, ...confirmation };
    soFar = {
      ...confirmation,
      ...joinGrades(soFar, next),
      run: joinRuns(soFar.run, next.run, ports),
      reusable: soFar.reusable && next.reusable,
    };
  }
  return soFar;
}

export interface EvaluateInput {
  target: TestTarget;
  patch_blob: string;
  required: RequiredTests;
  /** The rest of PASS_TO_PASS. Absent where there is none. */
  suite?: SuitePart[];
  /** Absent where the verification is older than these checks. */
  checks?: TamperChecks;
  steadiness?: Steadiness;
  control?: Terms["control"];
}

export interface Evaluated extends Confirmation {
  build: BuildRecord;
  run: RunRecord;
  grade: Grade;
  set_aside: string[];
  reusable: boolean;
}

/** The gold patch fails where the patch does, so the fault is the instance's. */
export interface Blameless extends Confirmation {
  blameless: string;
}

export async function evaluate(
  input: EvaluateInput,
  ports: EnginePorts,
  task: Task,
  patch = ports.blobs.readText(input.patch_blob),
): Promise<Evaluated | Blameless> {
  const { target, required, checks, steadiness = "steady", control = null } = input;
  const bench = await prepareBench(target, ports, task);
  const { build } = bench;
  if (required.failToPass.length === 0) {
    const { record: run, setAside: set_aside } = await runTests(bench, patch, ports, task);
    return { build, run, set_aside, grade: NO_BUG_SHOWN, repeats: [], gold_failures: [], reusable: true };
  }

  const grading = { bench, patch, required, checks, steadiness, control };
  const graded = await catchReaching(await gradeWithSuite(grading, input.suite ?? [], ports, task), grading, ports);
  const { repeats, gold_failures } = graded;
  if (!("grade" in graded)) return { repeats, gold_failures, blameless: graded.reason };
  const { run, reusable, notes } = graded;
  const grade = { ...graded.grade, reason: [graded.grade.reason, ...notes].join(" ") };
  task.log(`\n${grade.reason}\n`);
  return { build, repeats, gold_failures, grade, reusable, run: run.record, set_aside: run.setAside };
}
