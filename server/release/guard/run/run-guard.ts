import { type Bench, runTests, type TestTarget, treeOf } from "../../../engine";
import { timeLimitOf } from "../../../engine/languages";
import type { FetchedCommit, Task } from "../../../engine/ports";
import { describeEnding, mayRevise } from "../../../engine/task";
import type { Ports } from "../../../platform";
import { movedId, packageFolder } from "../../rules/guard/places";
import { type KnownBug, type Reading, readRun } from "../../rules/guard/read-run";
import {
  describeGuard,
  type GuardCause,
  type GuardedBug,
  type GuardResult,
  type RunnableBug,
  type SkippedBug,
} from "../../rules/guard/result";
import { type Blueprint, Builds, planByRules, suitesOf, type TestCopy } from "./suites";

/** A bug is back only if its tests say so this many times running. */
const RUNS_TO_BE_SURE = 3;

/** What the bugs of one guard share. */
export interface Scene extends Pick<TestTarget, "workspace_blob" | "may_run_unisolated" | "timeout_seconds"> {
  committedAt: string;
  builds: Builds;
  ports: Ports;
  task: Task;
}

export type Answer = Reading & Pick<GuardResult, "notes" | "logs">;

const noAnswer = (cause: GuardCause, reason: string, logs: Answer["logs"] = []): Answer => ({
  state: "no_longer_runs",
  cause,
  reason,
  tests: [],
  notes: [],
  logs,
});

function knownBug({ content, required, failure }: RunnableBug, { places }: TestCopy): KnownBug {
  return {
    failToPass: required.failToPass.map((id) => movedId(id, places)),
    passToPass: required.passToPass.map((id) => movedId(id, places)),
    testFiles: [...places.values()],
    issue: `${content.title}\n${content.statement}`,
    failures: [content.expected_failure, failure].flatMap((text) => text || []),
  };
}

async function runUntilSure(bench: Bench, bug: KnownBug, title: string, { ports, task }: Scene): Promise<Answer> {
  const logs: Answer["logs"] = [];
  for (let count = 1; ; count++) {
    const { ending, report, record } = await runTests(bench, "", ports, task);
    logs.push({ kind: "run", title: count > 1 ? `${title}, run ${count}` : title, log_blob: record.log_blob });
    if (ending !== "finished") {
      return noAnswer("did_not_finish", `${describeEnding(ending, bench.target.timeout_seconds)}.`, logs);
    }
    const reading = readRun(report, bug);
    if (reading.state === "bug_back" && count < RUNS_TO_BE_SURE) continue;
    const isFlaky = count > 1 && reading.state !== "bug_back";
    return { ...reading, notes: isFlaky ? ["It is flaky: an earlier run failed."] : [], logs };
  }
}

async function runIn(plan: Blueprint, bug: RunnableBug, suite: TestCopy, scene: Scene): Promise<Answer> {
  const { history, places } = suite;
  const changed = await history.changedPaths();
  const built = await scene.builds.benchFor({
    content: {
      ...bug.content,
      ...plan,
      base_commit: history.baseCommit,
      test_patch_blob: scene.ports.blobs.put(await history.diff(changed)),
      test_files: [...places.values()],
      test_patch_paths: changed,
      related_tests: [],
    },
    workspace_blob: scene.workspace_blob,
    may_run_unisolated: scene.may_run_unisolated,
    timeout_seconds: timeLimitOf(plan.recipe, scene.timeout_seconds),
  });
  const { log_blob } = "failure" in built ? built : built.build;
  const build = { kind: "build", title: "The build", log_blob } as const;
  if ("failure" in built) return noAnswer("build_failed", built.failure, [build]);
  const answer = await runUntilSure(built, knownBug(bug, suite), `The ${suite.name}`, scene);
  return { ...answer, logs: [build, ...answer.logs] };
}

/** A package's recipe installs a published build, and a revised one is only ever built in a container. */
async function ownRecipeFits({ content: { source, recipe } }: RunnableBug, { ports, task }: Scene): Promise<boolean> {
  if (source.kind !== "git") return false;
  return !recipe.revised || mayRevise((await ports.sandboxes.status(recipe.toolchain, task.signal)).kind);
}

/** In the environment that rules give the commit, or else in the instance's own. */
async function runSuite(bug: RunnableBug, suite: TestCopy, folder: string, scene: Scene): Promise<Answer> {
  const { recipe, dockerfile } = bug.content;
  const plan = await planByRules(bug.content, suite, folder, scene.committedAt);
  const first = "failure" in plan ? noAnswer("build_failed", plan.failure) : await runIn(plan, bug, suite, scene);
  // A recipe was revised, or given variables, because the rules' did not do.
  const isWorthTrying =
    first.cause === "build_failed" || ((recipe.revised || recipe.variables) && first.state !== "still_fixed");
  const isSame = "dockerfile" in plan && plan.dockerfile === dockerfile;
  if (!isWorthTrying || isSame || !(await ownRecipeFits(bug, scene))) return first;

  const second = await runIn({ recipe, dockerfile }, bug, suite, scene);
  const ownLogs = second.logs.map((log) => ({ ...log, title: `${log.title}, by the instance's recipe` }));
  const logs = [...first.logs, ...ownLogs];
  if (second.state === "no_longer_runs") return { ...first, logs };
  const note = `It ran by the instance's own recipe. By the rules for this commit: ${first.reason}`;
  return { ...second, notes: [note, ...second.notes], logs };
}

interface GuardInput extends Pick<Scene, "may_run_unisolated" | "timeout_seconds"> {
  place: string;
  ref: string;
  bugs: GuardedBug[];
}

const NO_HISTORY =
  "The released tests change files of the buggy commit, which this clone doesn't have. Fetch its whole history.";

const skipped = (bug: SkippedBug): GuardResult => ({ ...bug, state: "skipped", notes: [], tests: [], logs: [] });

/** The released tests decide. Only where they no longer run are the commit's own copies asked. */
async function answerFor(bug: RunnableBug, folder: string, commit: FetchedCommit, scene: Scene): Promise<Answer> {
  const suites = await suitesOf(bug, folder, commit, scene.ports);
  const [released, own] = ["released tests", "commit's own tests"].map((name) =>
    suites.find((each) => each.name === name),
  );
  const first = released ? await runSuite(bug, released, folder, scene) : noAnswer("missing_test", NO_HISTORY);
  if (first.state !== "no_longer_runs" || !own) return first;

  const second = await runSuite(bug, own, folder, scene);
  const logs = [...new Map([...first.logs, ...second.logs].map((log) => [log.title + log.log_blob, log])).values()];
  if (released && second.state === "no_longer_runs") return { ...first, logs };
  const note = `The commit's own copy of the tests was run, as the released one gave no answer. ${first.reason}`;
  return { ...second, notes: [note, ...second.notes], logs };
}

async function guardBug(bug: RunnableBug, commit: FetchedCommit, scene: Scene): Promise<GuardResult> {
  const { instance_id, title, source } = bug.content;
  if (source.kind === "git") return { instance_id, title, ...(await answerFor(bug, ".", commit, scene)) };

  const published = `${source.kind}:${source.package}`;
  const folder = await packageFolder(await treeOf(commit.history, "before"), source.kind, source.package);
  if (folder === undefined) {
    const reason = `Its tests were written for the package ${published}, which this commit doesn't define.`;
    return skipped({ instance_id, title, cause: "no_package", reason });
  }
  const answer = await answerFor(bug, folder, commit, scene);
  const note = `Its tests were written for ${published}, and were given that package's source in ${folder === "." ? "the top folder" : folder}.`;
  return { instance_id, title, ...answer, notes: [note, ...answer.notes] };
}

/** Runs the tests of a repository's released bugs on one of its commits. */
export function guard(
  { place, ref, bugs, ...limits }: GuardInput,
  ports: Ports,
  task: Task,
): Promise<{ commit: string; results: GuardResult[] }> {
  task.step("Fetching the commit", 0.02);
  return ports.commits.withCommit(place, ref, task, async (commit) => {
    const workspace_blob = await ports.blobs.putFile(await commit.history.archiveWorkspace());
    const builds = new Builds(ports, task);
    const scene = { ...limits, workspace_blob, committedAt: commit.committedAt, builds, ports, task };
    const results: GuardResult[] = [];
    try {
      for (const [index, bug] of bugs.entries()) {
        if ("content" in bug) task.step(`Testing ${bug.content.instance_id}`, 0.05 + (0.95 * index) / bugs.length);
        results.push("content" in bug ? await guardBug(bug, commit, scene) : skipped(bug));
      }
    } finally {
      await builds.discard();
    }
    task.log(`\n${describeGuard(results)}\n`);
    return { commit: commit.hash, results };
  });
}
