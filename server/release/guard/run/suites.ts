import { posix } from "node:path";
import type { FetchedCommit, FixHistory } from "../../../engine/ports";
import type { Ports } from "../../../platform";
import type { RunnableBug } from "../../rules/guard/bug";
import { placeNow } from "../../rules/guard/places";

/** One way to have a bug's tests in the new commit. */
export interface Suite {
  name: "released tests" | "commit's own tests";
  /** The commit, and then the same with the tests in place. */
  history: FixHistory;
  /** Each test file's path in the release, and its path here. */
  places: Map<string, string>;
}

/**
 * The files as they were released, whatever has become of them since. Then the commit's own copies, if they differ:
 * when code moves, its maintainers mend the tests.
 */
export async function suitesOf(
  { content, workspace_blob }: RunnableBug,
  folder: string,
  commit: FetchedCommit,
  { blobs }: Ports,
): Promise<Suite[]> {
  const { test_files, test_patch_paths } = content;
  const released = await commit.withFiles({
    baseCommit: content.base_commit,
    archive: workspace_blob ? await blobs.open(workspace_blob) : null,
    patch: blobs.readText(content.test_patch_blob),
    paths: [...test_files, ...test_patch_paths],
    needed: test_files,
    folder,
  });
  const suites: Suite[] = [];
  if (released) {
    const places = new Map(test_files.map((file) => [file, posix.join(folder, file)]));
    suites.push({ name: "released tests", history: released, places });
    if ((await released.changedPaths()).length === 0) return suites;
  }

  const paths = new Set(await commit.history.listFiles("before"));
  const places = new Map<string, string>();
  for (const file of test_files) {
    const place = placeNow(posix.join(folder, file), paths);
    if (place) places.set(file, place);
  }
  return places.size > 0 ? [...suites, { name: "commit's own tests", history: commit.history, places }] : suites;
}
