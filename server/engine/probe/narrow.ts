import { CouldNotRun, plural } from "../base";
import type { EnginePorts, Side, Task, TestTarget } from "../ports";
import { prepareBench, type TestRun } from "../run-tests";
import { type Narrowing, statusOf } from "../task";
import { type Change, type CodeOutline, dividePatch } from "./changes";
import { completeChanges, type Outlines } from "./complete";
import { readFixedFiles } from "./fixed-files";
import { minimiseAndComplete } from "./minimise";
import { hurried, runQuietly } from "./trials";

/** Outlines each file of code that a fix changes, before it and after. */
export async function outlineFix(
  workspaceBlob: string,
  fix: string,
  ports: EnginePorts,
  task: Task,
): Promise<Outlines> {
  const outlines = new Map<string, Record<Side, CodeOutline>>();
  for (const { diff, texts } of await readFixedFiles(workspaceBlob, fix, ports)) {
    const before = await ports.localiser.outline(diff.path, texts.before, task);
    const after = before && (await ports.localiser.outline(diff.path, texts.after, task));
    if (after) outlines.set(diff.path, { before, after });
  }
  return outlines;
}

interface NarrowInput {
  target: TestTarget;
  /** The gold patch, or the same fix with its bundles under their old names. */
  start_patch_blob: string;
  verifies_next: boolean;
}

const MOST_TRIALS = 200;
const MOST_MINUTES = 20;

/**
 * Finds the changes that the tests need, and keeps them with all that belongs with them.
 * Null where the tests don't tell the whole fix from none.
 */
export async function narrow(
  { target, start_patch_blob, verifies_next }: NarrowInput,
  ports: EnginePorts,
  task: Task,
): Promise<Narrowing | null> {
  const bench = await prepareBench(target, ports, task).catch((error: unknown) => {
    // Verifying meets the same failure, and knows what to do about it.
    if (error instanceof CouldNotRun && error.why === "build_failed" && verifies_next) return null;
    throw error;
  });
  if (!bench) return null;
  const fix = ports.blobs.readText(start_patch_blob);
  const { changes, patchOf } = dividePatch(fix);
  const runWith = (some: readonly Change[], on = bench): Promise<TestRun> => runQuietly(on, patchOf(some), ports, task);

  task.step("Running the tests with the whole fix, and with none of it", 0.3);
  const whole = await runWith(changes);
  const passing = [...whole.report.tests.keys()].filter((id) => statusOf(whole.report, id) === "passed");
  const passes = ({ ending, report }: TestRun): boolean =>
    ending === "finished" && passing.every((id) => statusOf(report, id) === "passed");
  const none = passing.length > 0 && passes(whole) ? await runWith([]) : null;
  if (none?.ending !== "finished" || passes(none)) {
    task.log("No test fails without the fix and passes with it, so there is nothing to narrow by.\n");
    return null;
  }

  const trials: Narrowing["trials"] = [
    { changes: changes.length, passed: true, run: whole.record },
    { changes: 0, passed: false, run: none.record },
  ];
  const inHaste = hurried(bench, whole.record);
  const deadline = performance.now() + MOST_MINUTES * 60_000;
  async function suffices(some: readonly Change[]): Promise<boolean> {
    task.step(
      `Trying ${some.length} of the fix's ${plural(changes.length, "change")}`,
      1 - 0.7 * 0.95 ** trials.length,
    );
    const run = await runWith(some, inHaste);
    trials.push({ changes: some.length, passed: passes(run), run: run.record });
    task.log(passes(run) ? "The tests pass.\n" : "The tests don't pass.\n");
    return passes(run);
  }
  const outlines = await outlineFix(target.workspace_blob, fix, ports, task);
  const { kept, complete } = await minimiseAndComplete(
    changes,
    suffices,
    () => trials.length < MOST_TRIALS && performance.now() < deadline,
    (some) => completeChanges(some, changes, outlines),
  );

  task.log(`\nKept ${kept.length} of ${plural(changes.length, "change")}.\n`);
  return {
    whole_patch_blob: target.content.gold_patch_blob,
    narrowed_patch_blob: kept.length === changes.length ? start_patch_blob : ports.blobs.put(patchOf(kept)),
    changes: changes.length,
    kept: kept.length,
    complete,
    trials,
  };
}
