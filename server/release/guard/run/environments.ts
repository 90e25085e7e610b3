import { type Bench, disposableBench, type FailedBuild, type TestTarget, treeOf } from "../../../engine";
import { CouldNotRun, Refusal } from "../../../engine/base";
import { dependencyCutoff, type Recipe, renderDockerfile } from "../../../engine/languages";
import type { Task } from "../../../engine/ports";
import { repositoryRecipe } from "../../../engine/runners";
import type { VersionContent } from "../../../engine/task";
import type { Ports } from "../../../platform";
import { linkPackage } from "../../rules/guard/places";
import type { Suite } from "./suites";

export type Plan = Pick<VersionContent, "recipe" | "dockerfile">;

/** What the rules make of the new commit, with dependencies as of its day, or why they make nothing. */
export async function planByRules(
  { recipe: released, source }: VersionContent,
  { history, places }: Suite,
  folder: string,
  committedAt: string,
): Promise<Plan | { failure: string }> {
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
