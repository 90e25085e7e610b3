import { posix } from "node:path";
import { type Bench, disposableBench, type FailedBuild, type TestTarget, treeOf } from "../../../engine";
import { CouldNotRun, Refusal } from "../../../engine/base";
import { dependencyCutoff, type Recipe, renderDockerfile } from "../../../engine/languages";
import type { FetchedCommit, FixHistory, Task } from "../../../engine/ports";
import { repositoryRecipe } from "../../../engine/runners";
import { upstreamCommit, type VersionContent } from "../../../engine/task";
import type { Ports } from "../../../platform";
import { linkPackage, placeNow } from "../../rules/guard/places";
import type { RunnableBug } from "../../rules/guard/result";

/** One way to have a bug's tests in the new commit. */
export interface TestCopy {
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
): Promise<TestCopy[]> {
  const { test_files, test_patch_paths } = content;
  const released = await commit.withFiles({
    baseCommit: workspace_blob ? content.base_commit : upstreamCommit(content),
    archive: workspace_blob ? await blobs.open(workspace_blob) : null,
    patch: blobs.readText(content.test_patch_blob),
    paths: [...test_files, ...test_patch_paths],
    needed: test_files,
    folder,
  });
  const suites: TestCopy[] = [];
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

export type Blueprint = Pick<VersionContent, "recipe" | "dockerfile">;

/** What the rules make of the new commit, with dependencies as of its day, or why they make nothing. */
export async function planByRules(
  { recipe: released, source }: VersionContent,
  { history, places }: TestCopy,
  folder: string,
  committedAt: string,
): Promise<Blueprint | { failure: string }> {
  const tests: Record<string, string> = {};
  for (const path of places.values()) tests[path] = (await history.read("after", path)) ?? "";
  const trees = { before: await treeOf(history, "before"), after: await treeOf(history, "after") };
  let recipe: Recipe;
  try {
    recipe = await repositoryRecipe(released.toolchain.language, {
      ...trees,
      tests,
      asOf: dependencyCutoff(committedAt),
    });
  } catch (error) {
    if (error instanceof CouldNotRun || error instanceof Refusal) return { failure: error.message };
    throw error;
  }
  if (source.kind === "npm") recipe.steps.push(linkPackage(source.package, folder, Object.keys(tests)[0] ?? ""));
  return { recipe, dockerfile: renderDockerfile(recipe) };
}

/** The builds of one commit. Bugs whose tests need the same environment share it. */
export class Builds {
  private readonly built = new Map<string, Bench | FailedBuild>();

  constructor(
    private readonly ports: Ports,
    private readonly task: Task,
  ) {}

  async benchFor(target: TestTarget): Promise<Bench | FailedBuild> {
    const key = target.content.dockerfile;
    const built = this.built.get(key) ?? (await disposableBench(target, "with_cache", this.ports, this.task));
    this.built.set(key, built);
    return "failure" in built ? built : { ...built, target };
  }

  async discard(): Promise<void> {
    for (const built of this.built.values()) if (!("failure" in built)) await built.sandbox.discard(built.environment);
  }
}
