import { word } from "../../base/shell";
import type { Recipe, TestedFix } from "../recipe";
import { readWorkflows } from "../workflows";
import { packagesToBuild, planBuild } from "./build";
import { packagesLoadedBuilt } from "./built-output";
import { chooseRunner } from "./choose-runner";
import { installSteps } from "./install";
import { planLaunches } from "./launch";
import { nodeToolchain, pinnedNodeVersions } from "./node-version";
import { dependenciesOf } from "./package-json";
import { choosePackageManager, type PackageManager } from "./package-manager";
import { findRoot, type Package, type Project, packagesAbove, readProject, withDependencies } from "./project";
import type { ProjectRunner } from "./scripts";
import { setupFilesOf } from "./setup-files";

/** node:test starts in the repository's top folder, from which tsx may not be found by name. */
function nodeTestCommand(project: Project, testFile: string, manager: PackageManager): string {
  const owner = packagesAbove(project, testFile).findLast(({ manifest }) => "tsx" in dependenciesOf(manifest));
  if (!owner) return "node --test";
  const { folder } = manager.kind === "pnpm" ? owner : project.root;
  return `node --import ${folder === "." ? "tsx" : word(`./${folder}/node_modules/tsx/dist/loader.mjs`)} --test`;
}

/** The recipe for a JavaScript or TypeScript repository. */
export async function javascriptRecipe(
  { tests, asOf, ...trees }: TestedFix,
  runners: readonly ProjectRunner[],
): Promise<Recipe> {
  const testFiles = Object.keys(tests);
  const [firstTest = ""] = testFiles;
  const rootFolder = await findRoot(trees.before, firstTest);
  const before = await readProject(trees.before, rootFolder);
  const after = await readProject(trees.after, rootFolder);
  const ci = await readWorkflows(trees.before);
  const manager = await choosePackageManager(before, ci);

  // The tests are the fix's, so they run as its scripts and settings say.
  const clues = { project: after, ci, runners };
  const chosen = chooseRunner(clues, tests);
  const runner = chosen?.name ?? "node:test";
  const launches = chosen ? planLaunches(clues, testFiles, chosen) : [];
  const setupFiles = [...new Set((await Promise.all(launches.map((each) => setupFilesOf(clues, each)))).flat())];

  const loaded = await packagesLoadedBuilt(after, tests, setupFiles);
  const atBase = (packages: readonly Package[]): Package[] =>
    [before.root, ...before.members].filter(({ folder }) => packages.some((each) => each.folder === folder));
  const toBuild = packagesToBuild(before, atBase(loaded));
  const build = toBuild.length > 0 ? planBuild(toBuild, manager) : undefined;

  // What starts at the root can reach any member. Otherwise pnpm can leave out those that nothing needs.
  const owners = testFiles.flatMap((file) => packagesAbove(after, file).slice(0, 1));
  const startsAtRoot = [...launches, ...toBuild, ...owners].some(({ folder }) => folder === rootFolder);
  const only =
    manager.kind !== "pnpm" || startsAtRoot ? undefined : atBase(withDependencies(after, [...owners, ...loaded]));

  const versions = { engines: before.root.manifest.engines.node, pinned: await pinnedNodeVersions(before) };
  return {
    toolchain: nodeToolchain({ ...versions, inCi: ci.inputs("actions/setup-node", "node-version") }, runner),
    as_of: asOf,
    steps: [...(await installSteps({ before, after, manager, only, asOf })), ...(build ? [build.step] : [])],
    runner,
    test_command: launches[0]?.command ?? nodeTestCommand(after, firstTest, manager),
    ...(launches.length > 0 && {
      test_folders: launches.map(({ folder, command }) => ({ folder, test_command: command })),
    }),
    ...(build && { rebuild_command: build.rebuild }),
    ...(setupFiles.length > 0 && { own_paths: setupFiles }),
  };
}
