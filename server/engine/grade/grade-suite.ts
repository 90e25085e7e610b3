import type { EnginePorts } from "../ports/engine-ports";
import type { Task } from "../ports/task";
import type { TestRun } from "../run-tests";
import { allPassed, type Grade } from "../task/grading";
import { type SuitePart, withSuiteFiles } from "../task/suite";
import { catchPassingByName } from "./cheats";
import { type Grading, gradeSteadily, type Steadily } from "./grade-steadily";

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
export async function gradeWithSuite(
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
