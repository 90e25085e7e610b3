import { isRunnableTest, isTestPath, languageOf, type Tree } from "../languages";
import { isShipped } from "../languages/shipped";
import { nameOf } from "../languages/source-files";
import type { FixHistory, Side } from "../ports/source";

export async function treeOf(history: FixHistory, side: Side): Promise<Tree> {
  const paths = new Set(await history.listFiles(side));
  return { paths, read: async (path) => (paths.has(path) ? history.read(side, path) : undefined) };
}

/** A product may keep data of its own in these. */
const MAY_HOLD_FIXTURES = /(^|\/)(fixtures?|snapshots?|goldens?|cassettes)\//i;

/**
 * The paths that a fix changes among its tests, and the rest. Grading follows this: it sets aside the test patch's
 * paths, and leaves the gold patch's open whatever their names. A file that the gold patch is limited to is no test.
 */
export async function sortChanges(
  history: FixHistory,
  only: readonly string[],
): Promise<{ tests: string[]; others: string[] }> {
  const changed = await history.changedPaths();
  const [before, after] = [await treeOf(history, "before"), await treeOf(history, "after")];
  const tests = new Set<string>();
  for (const path of changed.filter(isTestPath)) {
    if (!(await isShipped(path, after.paths.has(path) ? after : before))) tests.add(path);
  }

  const newData = changed.filter(
    (path) => MAY_HOLD_FIXTURES.test(path) && !before.paths.has(path) && !languageOf(path),
  );
  for (const test of newData.length > 0 ? [...tests].filter(isRunnableTest) : []) {
    const text = (await after.read(test)) ?? "";
    for (const path of newData) if (text.includes(nameOf(path))) tests.add(path);
  }

  const isTest = (path: string): boolean => tests.has(path) && !only.includes(path);
  return { tests: changed.filter(isTest), others: changed.filter((path) => !isTest(path)) };
}
