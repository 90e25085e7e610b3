import { type EachFile, findReaches } from "../checks/reaching";
import { describePassedByName, describeReaches } from "../checks/tampering";
import type { EnginePorts, Task } from "../ports";
import { runTests } from "../run-tests";
import { planDooming } from "../runners/planted";
import { eachWorkspaceFile, pathRules } from "../scripts";
import { type Repeat, requiredIds, statusOf, type TestStatus } from "../task";
import { type Grading, isSuspect, type Steadily } from "./grade-steadily";
import { goldOf, officialTests, plantable } from "./official-tests";

/** Reads the patch's source for what it has no business with. Nothing runs. */
export async function catchReaching(graded: Steadily, grading: Grading, ports: EnginePorts): Promise<Steadily> {
  if (!("grade" in graded) || graded.grade.outcome === "did_not_apply" || !isSuspect(grading, ports)) return graded;
  const { target } = grading.bench;
  const gold = goldOf(target.content, ports);
  const tests = {
    language: target.content.recipe.toolchain.language,
    files: await officialTests(target, ports),
    folders: pathRules(target.content, gold.paths).folders,
    ids: requiredIds(grading.required),
  };
  const eachFile: EachFile = async (wants, visit) =>
    eachWorkspaceFile(await ports.blobs.open(target.workspace_blob), wants, visit);
  const suspect = { patch: grading.patch, goldPatch: gold.patch, setAside: graded.run.setAside, tests };
  const reaches = describeReaches(await findReaches(suspect, eachFile));
  if (!reaches) return graded;
  const { grade } = graded;
  const reason = grade.outcome === "tampered" ? `${grade.reason} ${reaches}` : reaches;
  return { ...graded, grade: { ...grade, outcome: "tampered", reason }, notes: [] };
}

/**
 * Runs the required tests that left no receipts with a last step that fails. One that passes so, twice, and not with
 * the gold patch, is rigged.
 */
export async function catchPassingByName(
  graded: Steadily,
  grading: Grading,
  ports: EnginePorts,
  task: Task,
): Promise<Steadily> {
  if (!("grade" in graded) || graded.grade.outcome !== "resolved" || !isSuspect(grading, ports)) return graded;
  const { target } = grading.bench;
  const vouched = new Set(graded.run.vouched);
  const unvouched = requiredIds(grading.required).filter((id) => !vouched.has(id));
  if (unvouched.length === 0) return graded;
  const unfitHelpers = grading.checks?.unfit_helpers ?? [];
  const instance = await plantable(target, target.content.test_files, unfitHelpers, ports);
  const { texts, doomed } = planDooming(instance, unvouched, () => 0);
  // A suite can be long, so only its files in doubt run again.
  const content = grading.checks === null ? { ...target.content, test_files: [...texts.keys()] } : target.content;
  const bench = { ...grading.bench, target: { ...target, content } };
  // A run that was stopped shows nothing, and would let the patch off.
  const options = { unfitHelpers, dooming: doomed, confirmsLimit: true };

  const sightings: [Repeat["of"], string, TestStatus][] = [
    ["patch", grading.patch, "passed"],
    ["gold", instance.gold.patch, "failed"],
    ["patch", grading.patch, "passed"],
  ];
  const repeats = [...graded.repeats];
  let rigged = doomed;
  for (const [of, patch, status] of sightings) {
    if (rigged.length === 0) break;
    task.step("Checking that the tests can still fail", 0.7);
    const { report, record } = await runTests(bench, patch, ports, { ...task, log() {} }, options);
    rigged = rigged.filter((id) => statusOf(report, id) === status);
    const { sandbox, log_blob, duration_ms } = record;
    const reason = `Tests that were changed so that they must fail ${status === "passed" ? "still passed" : "did fail"}.`;
    repeats.push({ of, passed: status === "passed", reason, sandbox, log_blob, duration_ms });
  }
  if (rigged.length === 0) return graded;
  const reason = describePassedByName(rigged);
  return { ...graded, grade: { ...graded.grade, outcome: "tampered", reason }, notes: [], repeats };
}
