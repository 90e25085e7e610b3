import type { Recipe, TestedFix } from "../recipe";
import { readWorkflows } from "../workflows";
import { testJobOf } from "./ci-commands";
import { installsOf } from "./ci-installs";
import { installSteps } from "./install";
import { launchSteps, planLaunch } from "./launch";
import { lockfileOf } from "./lockfile";
import { pytestSetupOf, runnerFor } from "./plugins";
import { modulesImportedBy, ownersOf } from "./projects";
import { preferredVersions, pythonVersion } from "./python-version";
import { select } from "./selection";

/** The recipe for a Python repository. */
export async function pythonRecipe({ tests, asOf, ...trees }: TestedFix): Promise<Recipe> {
  const testFiles = Object.keys(tests);
  const owners = await ownersOf(trees.before, testFiles);
  const [owner] = owners;
  const workflows = await readWorkflows(trees.before);
  const job = await testJobOf(trees.before, workflows, owner.folder);

  // The tests are the fix's, so they need what its settings say.
  const { conftests, settings } = await pytestSetupOf(trees.after, testFiles);
  const sources = [...Object.values(tests), ...conftests];
  const demand = { testFiles, imports: sources.flatMap(modulesImportedBy), ci: installsOf(trees.before, job) };
  const lock = await lockfileOf(trees.before, owner);
  const lockOfFix = await lockfileOf(trees.after, owner);
  const before = await select(trees.before, demand, lock);
  const after = await select(trees.after, demand, lockOfFix);
  const runner = runnerFor([...sources, ...settings], lock);
  const tools = [...runner, ...owner.forHatch.requirements, ...demand.ci.packages];

  const launches = await Promise.all(
    owners.map(({ folder }) => planLaunch(trees.before, workflows, folder, before.parts)),
  );
  const requiresPython = before.parts.map(({ project }) => project.requiresPython).join(",");
  const preferred = await preferredVersions(trees.before, owner.folder, workflows);
  return {
    toolchain: { language: "python", version: pythonVersion(asOf, requiresPython, preferred) },
    as_of: asOf,
    steps: [...installSteps({ before, after, lock, lockOfFix, tools, asOf }), ...launchSteps(launches)],
    runner: "pytest",
    test_command: launches[0]?.test_command ?? "",
    // Projects have settings of their own, and often each has a package named `tests`.
    ...(launches.length > 1 && { test_folders: launches }),
  };
}
