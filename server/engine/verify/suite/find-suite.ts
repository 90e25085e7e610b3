import { groupBy, listSome, plural } from "../../base";
import { changesInlineTests, isOfAnotherFile } from "../../languages/rust/inline-tests";
import { isWithin } from "../../languages/tree";
import { filesOf, pathsInPatch } from "../../patch/parse";
import type { EnginePorts, Task, TestTarget } from "../../ports";
import { prepareBench, runTests } from "../../run-tests";
import { exportedTestId } from "../../runners/print-results";
import { readWorkspaceFiles } from "../../scripts/workspace-files";
import {
  describeLeftOut,
  NO_SUITE,
  type Suite,
  type SuiteEvidence,
  secondsAllowedFor,
  suiteTests,
  type UnusableFile,
  withSuiteFiles,
} from "../../task/suite";
import { statusOf } from "../../task/test-results";
import { groupOf, type TestGroup } from "../../task/verification";
import { mayHoldTests, type Project, suiteFiles } from "./related-tests";
import { stillUnusable, toRemember } from "./remembered";
import { durationOf, type Group, type RunFiles, type SuiteRun, searchSuite } from "./suite-search";

/** The files that may make up a version's suite, the nearest to the change first, and the project that they are of. */
async function surveySuite(
  { content, workspace_blob }: TestTarget,
  { blobs }: EnginePorts,
): Promise<{ files: string[]; project: Project }> {
  const paths: string[] = [];
  // A published package has no suite.
  if (content.source.kind !== "git") return { files: [], project: { paths, read: async () => undefined } };
  const texts = await readWorkspaceFiles(await blobs.open(workspace_blob), (path) => {
    paths.push(path);
    return mayHoldTests(path, content.recipe.toolchain.language);
  });
  const project = { paths, read: async (path: string) => texts.get(path) };
  const gold = blobs.readText(content.gold_patch_blob);
  // A right patch need not fit those tests, either as they were or as the gold patch has them.
  const outdated = filesOf(gold).filter((file) => changesInlineTests(file, texts.get(file.oldPath) ?? ""));
  const files = await suiteFiles(project, content, pathsInPatch(gold));
  return { files: files.filter((file) => !outdated.some(({ oldPath }) => oldPath === file)), project };
}

export const listSuiteFiles = async (target: TestTarget, ports: EnginePorts): Promise<string[]> =>
  (await surveySuite(target, ports)).files;

interface SuiteInput {
  target: TestTarget;
  /** Verification has settled these, whatever list it put them in. */
  own_tests: string[];
  /** What the suites of nearby fixes have found. */
  known_unusable: UnusableFile[];
}

const NO_RUNNER = "Its package has a runner of its own, and the environment has only those of the fix's tests.";

const runsOn = (side: SuiteRun["side"], { runs }: Group): SuiteRun[] => runs.filter((run) => run.side === side);

const idsIn = ({ runs }: Group): string[] => [...new Set(runs.flatMap(({ report }) => [...report.tests.keys()]))];

function testsIn(group: Group, wanted: TestGroup): string[] {
  const statuses = (side: SuiteRun["side"], id: string): ReturnType<typeof statusOf>[] =>
    runsOn(side, group).map(({ report }) => statusOf(report, id));
  return idsIn(group)
    .filter((id) => groupOf(statuses("before", id), statuses("after", id)) === wanted)
    .sort();
}

/** An export could not tell two tests of one name apart, so neither is required. */
function hasOwnName(ids: readonly string[]): (id: string) => boolean {
  const byName = groupBy(ids, exportedTestId);
  return (id) => byName.get(exportedTestId(id))?.length === 1;
}

/** Runs the rest of the changed package's tests on both sides of the fix, and keeps those that always pass. */
export async function workOutSuite(
  { target, own_tests, known_unusable }: SuiteInput,
  ports: EnginePorts,
  task: Task,
): Promise<{ suite: Suite; evidence: SuiteEvidence }> {
  const { files, project } = await surveySuite(target, ports);
  if (files.length === 0)
    return { suite: NO_SUITE, evidence: { runs: [], unusable_files: [], broken_by_fix: [], flaky: [] } };
  const bench = await prepareBench(target, ports, task);
  const patches = { before: "", after: ports.blobs.readText(target.content.gold_patch_blob) };
  let count = 0;
  const runFiles: RunFiles = (some, side, seed) => {
    count++;
    // The number of runs is not known beforehand.
    task.step(`Running the suite ${side} the fix: ${listSome(some, 1)}`, count / (count + 4));
    const content = withSuiteFiles(target.content, some);
    return runTests({ ...bench, target: { ...target, content } }, patches[side], ports, task, { seed });
  };
  const hasRunner = (file: string): boolean =>
    target.content.recipe.test_folders?.some(({ folder }) => isWithin(file, folder)) ?? true;
  const runnable = files.filter(hasRunner);
  const recalled = await stillUnusable(known_unusable, runnable, project, pathsInPatch(patches.after));
  const toTry = runnable.filter((file) => !recalled.some((each) => each.file === file));
  const search = await searchSuite(toTry, runFiles, target.timeout_seconds);
  const { groups, files_left_out_for_time } = search;
  const unusable_files = [...(await toRemember(search, target.content.instance_id, project)), ...recalled];
  const { log_blob } = bench.build;
  for (const file of files) if (!hasRunner(file)) unusable_files.push({ file, reason: NO_RUNNER, log_blob });

  const isDistinct = hasOwnName([...own_tests, ...groups.flatMap(idsIn)]);
  const known = new Set(project.paths);
  const isKept = (id: string): boolean => isDistinct(id) && !isOfAnotherFile(id, known);
  const kept = groups
    .map((group) => ({ group, tests: testsIn(group, "pass_to_pass").filter(isKept) }))
    .filter(({ tests }) => tests.length > 0);
  const suite: Suite = {
    parts: kept.map(({ group, tests }) => ({
      // Cargo starts a process for each file, so one that only repeats the tests of its modules is not needed.
      files: group.files.filter((file) => !file.endsWith(".rs") || tests.some((id) => id.startsWith(file))),
      tests,
      seconds_allowed: secondsAllowedFor(durationOf(group)),
    })),
    files_left_out_for_time,
  };
  task.log(`\nThe suite adds ${plural(suiteTests(suite).length, "test")} to PASS_TO_PASS.\n`);
  for (const { file, reason } of unusable_files) task.log(`Left out ${file}. ${reason}\n`);
  if (files_left_out_for_time > 0) task.log(`${describeLeftOut(files_left_out_for_time)}\n`);

  const records = (side: SuiteRun["side"], group: Group): SuiteRun["record"][] =>
    runsOn(side, group).map(({ record }) => record);
  return {
    suite,
    evidence: {
      runs: kept.map(({ group }) => ({ before: records("before", group), after: records("after", group) })),
      unusable_files,
      broken_by_fix: groups.flatMap((group) => testsIn(group, "pass_to_fail")),
      flaky: groups.flatMap((group) => testsIn(group, "flaky")),
    },
  };
}
