import type { TamperChecks } from "../checks/tampering";
import type { EnginePorts } from "../ports/engine-ports";
import type { Task } from "../ports/task";
import { prepareBench, runTests, type TestTarget } from "../run-tests";
import { type Grade, NO_BUG_SHOWN, type RequiredTests } from "../task/grading";
import type { SuitePart } from "../task/suite";
import type { BuildRecord, RunRecord } from "../task/test-results";
import { catchReaching } from "./cheats";
import type { Steadiness, Terms } from "./confirmation";
import type { Confirmation } from "./grade-steadily";
import { gradeWithSuite } from "./grade-suite";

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
