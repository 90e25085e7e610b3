import { treeOf } from "../../../engine";
import type { FetchedCommit, Task } from "../../../engine/ports";
import type { Ports } from "../../../platform";
import { packageFolder } from "../../rules/guard/places";
import {
  describeGuard,
  type GuardedBug,
  type GuardResult,
  type RunnableBug,
  type SkippedBug,
} from "../../rules/guard/result";
import { type Answer, runSuite, type Scene } from "./run-suite";
import { Builds, suitesOf } from "./suites";

export interface GuardInput extends Pick<Scene, "may_run_unisolated" | "timeout_seconds"> {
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
  const first: Answer = released
    ? await runSuite(bug, released, folder, scene)
    : { state: "no_longer_runs", cause: "missing_test", reason: NO_HISTORY, tests: [], notes: [], logs: [] };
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
    return { commit: commit.history.baseCommit, results };
  });
}
