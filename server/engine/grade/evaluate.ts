import { hashOf } from "../base/hash";
import { goldOverlap, type Localisation, scoreLocalisation } from "../checks";
import type { TamperChecks } from "../checks/tampering";
import { fitPatch, pathsToFit, type RepairedPatch } from "../patch";
import { HUGE_PATCH_LENGTH } from "../patch/patched-text";
import type { Bench, EnginePorts, Task, TestTarget } from "../ports";
import { prepareBench, runTests, type TestRun } from "../run-tests";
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

export const benchForPart = (bench: Bench, { files, seconds_allowed }: SuitePart): Bench => ({
  ...bench,
  target: {
    ...bench.target,
    content: withSuiteFiles(bench.target.content, files),
    timeout_seconds: Math.max(bench.target.timeout_seconds, seconds_allowed),
  },
});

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
  for (const [index, part] of parts.entries()) {
    if (!("grade" in soFar) || soFar.grade.outcome !== "resolved") break;
    const place = parts.length > 1 ? `Suite, part ${index + 1} of ${parts.length}` : "Suite";
    const step: Task["step"] = (text) => task.step(`${place}: ${text}`, 0.7 + (0.3 * index) / parts.length);
    // The run of the fix's tests has had the planted ones.
    const ofPart = {
      ...grading,
      bench: benchForPart(bench, part),
      required: { failToPass: [], passToPass: part.tests },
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

interface Evaluated extends Confirmation {
  build: BuildRecord;
  run: RunRecord;
  grade: Grade;
  set_aside: string[];
  reusable: boolean;
}

/** The gold patch fails where the patch does, so the fault is the instance's. */
interface Blameless extends Confirmation {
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

interface GradeInput {
  evaluation: EvaluateInput;
  /** Runs that were the same in all but, perhaps, their environment. The first that matches is reused. */
  earlier: { evaluation_id: number; build: BuildRecord }[];
  reuse_key: string;
}

export type Graded =
  | { reused_from: number }
  | Blameless
  | (Evaluated & { localisation: Localisation; gold_overlap?: number; reuse_key?: string });

/** One that was built again keeps its name, but may hold other dependencies. Its log tells the two builds apart. */
const environmentOf = ({ sandbox, environment, log_blob }: BuildRecord): string =>
  hashOf([sandbox, environment, log_blob]);

/** The patch is read only here, as each copy of a large one would stay in memory for a while. */
export async function fittedPatch(
  { target, patch_blob }: Pick<EvaluateInput, "target" | "patch_blob">,
  { blobs, localiser }: EnginePorts,
): Promise<RepairedPatch> {
  const patch = blobs.readText(patch_blob);
  if (patch_blob === target.content.gold_patch_blob) return { patch, repairs: [] };
  return fitPatch(patch, await localiser.read(await blobs.open(target.workspace_blob), pathsToFit(patch)));
}

async function localise(
  workspaceBlob: string,
  patches: readonly string[],
  ports: EnginePorts,
  task: Task,
): Promise<Localisation> {
  const [gold = [], patch = []] = await ports.localiser.touchedBy(await ports.blobs.open(workspaceBlob), patches, task);
  return scoreLocalisation(gold, patch);
}

/** Reuses an earlier run if its environment is still the one at hand. Otherwise it runs the tests, and localises. */
export async function gradePrediction(input: GradeInput, ports: EnginePorts, task: Task): Promise<Graded> {
  const { evaluation, earlier, reuse_key } = input;
  if (earlier.length > 0) {
    const present = environmentOf((await prepareBench(evaluation.target, ports, task)).build);
    const same = earlier.find(({ build }) => environmentOf(build) === present);
    if (same) {
      task.log("\nThis patch has run on this version, in this environment and with this grader. Reusing that run.\n");
      return { reused_from: same.evaluation_id };
    }
  }
  const { content, workspace_blob } = evaluation.target;
  const gold = ports.blobs.readText(content.gold_patch_blob);
  const { patch, repairs } = await fittedPatch(evaluation, ports);
  for (const repair of repairs) task.log(`${repair}\n`);
  const evaluating = evaluate(evaluation, ports, task, patch);
  // Side by side, the two would need too much memory for a huge patch.
  if (patch.length > HUGE_PATCH_LENGTH) await evaluating;
  // Both are waited for, so that a job which has ended leaves no container behind.
  const running = [evaluating, localise(workspace_blob, [gold, patch], ports, task)] as const;
  await Promise.allSettled(running);
  const [evaluated, localisation] = await Promise.all(running);
  if ("blameless" in evaluated) return evaluated;
  const gold_overlap = evaluated.grade.outcome === "resolved" ? goldOverlap(gold, patch) : undefined;
  const run = repairs.length > 0 ? { ...evaluated.run, repairs } : evaluated.run;
  return { ...evaluated, run, localisation, gold_overlap, ...(evaluated.reusable && { reuse_key }) };
}
