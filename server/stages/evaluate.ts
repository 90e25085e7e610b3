import { type Grade, gradeRun, type RequiredTests } from "../domain/grading";
import type { BuildRecord, RunRecord } from "../domain/test-results";
import type { Ports } from "../ports";
import type { Task } from "../ports/task";
import { prepareBench, runTests, type TestTarget } from "./run-tests";

export interface EvaluateInput {
  target: TestTarget;
  patch_blob: string;
  required: RequiredTests;
}

export interface Evaluated {
  build: BuildRecord;
  run: RunRecord;
  grade: Grade;
  set_aside: string[];
}

export async function evaluate(input: EvaluateInput, ports: Ports, task: Task): Promise<Evaluated> {
  const bench = await prepareBench(input.target, ports, task);
  task.step("Applying the patch and running the tests", 0.6);
  const run = await runTests(bench, ports.blobs.readText(input.patch_blob), ports, task);
  const grade = gradeRun(run, input.required, input.target.timeout_seconds);
  task.log(`\n${grade.reason}\n`);
  return { build: bench.build, run: run.record, grade, set_aside: run.setAside };
}
