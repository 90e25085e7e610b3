import type { Recipe } from "../recipe";
import type { Tree } from "../tree";
import { readWorkflows } from "../workflows";
import { testJobOf } from "./ci-commands";
import { installsOf } from "./ci-installs";
import { installSteps } from "./install";
import { planLaunch } from "./launch";
import { lockfileOf } from "./lockfile";
import { pluginsNeededBy, pytestSetupOf } from "./plugins";
import { modulesImportedBy, ownerOf } from "./projects";
import { preferredVersions, pythonVersion } from "./python-version";
import { select } from "./selection";

/** The recipe for a Python repository, given the content of its tests by path. */
export async function pythonRepositoryRecipe(
  trees: { before: Tree; after: Tree },
  tests: Readonly<Record<string, string>>,
  asOf: string,
): Promise<Recipe> {
  const testFiles = Object.keys(tests);
  const owner = await ownerOf(trees.before, testFiles[0] ?? "");
  const workflows = await readWorkflows(trees.before);
  const job = await testJobOf(trees.before, workflows, owner.folder);

  // The tests are the fix's, so they need what its settings say.
  const { conftests, settings } = await pytestSetupOf(trees.after, testFiles);
  const sources = [...Object.values(tests), ...conftests];
  const demand = { testFiles, imports: sources.flatMap(modulesImportedBy), ci: installsOf(trees.before, job) };
  const [lock, lockOfFix] = [await lockfileOf(trees.before, owner), await lockfileOf(trees.after, owner)];
  const [before, after] = [await select(trees.before, demand, lock), await select(trees.after, demand, lockOfFix)];
  const plugins = pluginsNeededBy([...sources, ...settings]);
  const tools = ["pytest", ...plugins, ...owner.forHatch.requirements, ...demand.ci.packages];

  const launch = planLaunch(trees.before, owner.folder, before.parts, job);
  const requiresPython = before.parts.map(({ project }) => project.requiresPython).join(",");
  const preferred = await preferredVersions(trees.before, owner.folder, workflows);
  return {
    toolchain: { language: "python", version: pythonVersion(asOf, requiresPython, preferred) },
    as_of: asOf,
    steps: [...installSteps({ before, after, lock, lockOfFix, tools, asOf }), ...launch.steps],
    runner: "pytest",
    test_command: launch.command,
  };
}
