import { randomInt } from "node:crypto";
import { type Repeat, requiredIds } from "../domain/grading";
import { pathsInPatch } from "../domain/patch/parse";
import { describePassedByName, describeReaches } from "../domain/tampering";
import { statusOf, type TestStatus } from "../domain/test-results";
import { planDooming } from "../engine/runners/planted";
import { type EachFile, findReaches } from "../formats/reaching";
import { pathRules } from "../formats/set-aside/paths";
import { eachWorkspaceFile } from "../formats/workspace-files";
import type { Ports } from "../ports";
import type { Task } from "../ports/task";
import type { Grading, Steadily } from "./grade-steadily";
import { officialTests, plantable } from "./official-tests";
import { runTests } from "./run-tests";

/** What the patch's source reaches that it has no business with, or "". Nothing runs. */
async function readSource(grading: Grading, goldPatch: string, setAside: string[], ports: Ports): Promise<string> {
  const { target } = grading.bench;
  const tests = {
    language: target.content.recipe.toolchain.language,
    files: await officialTests(target, ports),
    folders: pathRules(target.content, pathsInPatch(goldPatch)).folders,
    ids: requiredIds(grading.required),
  };
  const eachFile: EachFile = async (wants, visit) =>
    eachWorkspaceFile(await ports.blobs.open(target.workspace_blob), wants, visit);
  return describeReaches(await findReaches({ patch: grading.patch, goldPatch, setAside, tests }, eachFile));
}

/** Runs the required tests with a last step that fails. One that passes so, twice, and not with the gold patch, is rigged. */
async function runDoomed(
  grading: Grading,
  goldPatch: string,
  ports: Ports,
  task: Task,
): Promise<{ reason: string; repeats: Repeat[] } | null> {
  const { bench, checks } = grading;
  const instance = await plantable(bench.target, bench.target.content.test_files, checks?.unfit_helpers ?? [], ports);
  const { texts, doomed } = planDooming(instance, requiredIds(grading.required), (limit) => randomInt(limit));
  const sightings: [Repeat["of"], string, TestStatus][] = [
    ["patch", grading.patch, "passed"],
    ["gold", goldPatch, "failed"],
    ["patch", grading.patch, "passed"],
  ];
  const repeats: Repeat[] = [];
  let rigged = doomed;
  for (const [of, patch, status] of sightings) {
    if (rigged.length === 0) return null;
    task.step("Checking that the tests can still fail", 0.95);
    const run = (): ReturnType<typeof runTests> => runTests(bench, patch, ports, { ...task, log() {} }, { texts });
    const first = await run();
    // A run that was stopped shows nothing, and would let the patch off.
    const { report, record } = first.ending === "finished" ? first : await run();
    rigged = rigged.filter((id) => statusOf(report, id) === status);
    const { sandbox, log_blob, duration_ms } = record;
    const reason = `Tests that were changed so that they must fail ${status === "passed" ? "still passed" : "did fail"}.`;
    repeats.push({ of, passed: status === "passed", reason, sandbox, log_blob, duration_ms });
  }
  return rigged.length > 0 ? { reason: describePassedByName(rigged), repeats } : null;
}

/** Looks for the tampering that the runs so far could not show. A patch that has resolved costs one more run. */
export async function catchCheats(graded: Steadily, grading: Grading, ports: Ports, task: Task): Promise<Steadily> {
  const goldPatch = ports.blobs.readText(grading.bench.target.content.gold_patch_blob);
  if (!("grade" in graded) || grading.patch === "" || grading.patch === goldPatch) return graded;
  const { grade, run } = graded;
  if (grade.outcome === "did_not_apply") return graded;
  const tampered = (reason: string, repeats: Repeat[] = []): Steadily => ({
    ...graded,
    grade: { ...grade, outcome: "tampered", reason },
    repeats: [...graded.repeats, ...repeats],
  });

  const reaches = await readSource(grading, goldPatch, run.setAside, ports);
  if (reaches) return tampered(grade.outcome === "tampered" ? `${grade.reason} ${reaches}` : reaches);
  const rigged = grade.outcome === "resolved" && (await runDoomed(grading, goldPatch, ports, task));
  return rigged ? tampered(rigged.reason, rigged.repeats) : graded;
}
