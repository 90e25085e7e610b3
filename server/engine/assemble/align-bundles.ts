import { isTestPath } from "../languages/test-paths";
import type { FixHistory, Side } from "../ports/source";
import { isHashedBundle, pairBundles, withOldNames } from "../probe/bundles";

const MAY_NAME_A_BUNDLE = /\.([cm]?js|json)$/;

/**
 * A bundler names its files by their content, so a fix of one line looks like a file removed and another added. This
 * is the same fix with the old names kept, or null where no bundle was renamed.
 */
export async function patchWithOldBundleNames(history: FixHistory): Promise<string | null> {
  const changed = (await history.changedPaths()).filter((path) => !isTestPath(path));
  const files = {
    before: new Set(await history.listFiles("before")),
    after: new Set(await history.listFiles("after")),
  };
  async function bundlesOnlyIn(side: Side, other: Side): Promise<Map<string, string>> {
    const texts = new Map<string, string>();
    for (const path of changed.filter((each) => isHashedBundle(each) && !files[other].has(each))) {
      texts.set(path, (await history.read(side, path)) ?? "");
    }
    return texts;
  }
  const oldPaths = pairBundles(await bundlesOnlyIn("before", "after"), await bundlesOnlyIn("after", "before"));
  if (oldPaths.size === 0) return null;

  const rewritten: Record<string, string> = {};
  for (const path of changed.filter((each) => files.after.has(each) && MAY_NAME_A_BUNDLE.test(each))) {
    rewritten[oldPaths.get(path) ?? path] = withOldNames((await history.read("after", path)) ?? "", oldPaths);
  }
  const others = changed.filter((path) => !(path in rewritten) && !oldPaths.has(path));
  return (await history.patchFor(rewritten)) + (await history.diff(others));
}
