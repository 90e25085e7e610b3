import { posix } from "node:path";
import semver from "semver";
import { continued, word } from "../../base/shell";
import type { Plan, Recipe, Step, TestedFix, Toolchain } from "../recipe";
import { isBesideTheProduct } from "../test-paths";
import { foldersUpFrom } from "../tree";
import { readWorkflows } from "../workflows";
import { mayLoadSource, packagesLoadedBuilt, packagesToBuild, planBuild } from "./build";
import { installSteps } from "./install";
import { chooseRunner, planLaunches, setupFilesOf } from "./launch";
import { callsNpx, npxStep } from "./npx";
import { choosePackageManager, type PackageManager, QUIET_AND_INERT } from "./package-manager";
import {
  dependenciesOf,
  findRoot,
  type Package,
  type PackageJson,
  type Project,
  packagesAbove,
  readProject,
  withDependencies,
} from "./project";
import type { ProjectRunner } from "./scripts";

const MAJORS_BY_PREFERENCE = [20, 22, 24, 18];
const LTS_NAMES = new Map([
  ["lts/hydrogen", 18],
  ["lts/iron", 20],
  ["lts/jod", 22],
  ["lts/krypton", 24],
]);

/** The nearest major that has an image and is no older, or the newest. */
function majorOf(version: string): number | undefined {
  const major = LTS_NAMES.get(version.toLowerCase()) ?? Number(/^v?(\d+)/.exec(version)?.[1]);
  const ascending = MAJORS_BY_PREFERENCE.toSorted((a, b) => a - b);
  return major ? (ascending.find((each) => each >= major) ?? ascending.at(-1)) : undefined;
}

async function pinnedNodeVersions({ tree, root }: Project): Promise<string[]> {
  const pins: (string | undefined)[] = [];
  for (const folder of foldersUpFrom(root.folder)) {
    for (const name of [".nvmrc", ".node-version"]) {
      pins.push((await tree.read(posix.join(folder, name)))?.replace(/#.*/g, "").trim());
    }
  }
  return [...pins, root.manifest.volta?.node].filter((pin) => pin !== undefined);
}

/** Among the versions that `engines` allows: the pinned one, else one that CI tests, else any. */
function nodeToolchain(
  { engines = "*", pinned = [], inCi = [] }: { engines?: string; pinned?: string[]; inCi?: string[] },
  runner: string,
): Toolchain {
  // Before Node 20, node:test doesn't tell a reporter enough.
  const usable = MAJORS_BY_PREFERENCE.filter((major) => runner !== "node:test" || major >= 20);
  const allowed = usable.filter((major) => semver.validRange(engines) && semver.intersects(`${major}.x`, engines));
  const choices = allowed.length > 0 ? allowed : usable;
  const major =
    pinned.map(majorOf).find((each) => each && choices.includes(each)) ??
    choices.find((each) => inCi.map(majorOf).includes(each)) ??
    choices[0];
  return { language: "node", version: String(major) };
}

/** node:test starts in the repository's top folder, from which tsx may not be found by name. */
function nodeTestCommand(project: Project, testFile: string, manager: PackageManager): string {
  const owner = packagesAbove(project, testFile).findLast(({ manifest }) => "tsx" in dependenciesOf(manifest));
  if (!owner) return "node --test";
  const { folder } = manager.kind === "pnpm" ? owner : project.root;
  return `node --import ${folder === "." ? "tsx" : word(`./${folder}/node_modules/tsx/dist/loader.mjs`)} --test`;
}

/** pnpm then installs every member's dependencies, whatever it is asked for. */
async function isHoisted({ tree, root }: Project): Promise<boolean> {
  const settings = [".npmrc", "pnpm-workspace.yaml"].map((name) => tree.read(posix.join(root.folder, name)));
  return (await Promise.all(settings)).some((text) => /^node-?linker *[:=] *["']?hoisted/im.test(text ?? ""));
}

/** The recipe for a JavaScript or TypeScript repository. */
export async function javascriptRecipe(
  { tests, asOf, ...trees }: TestedFix,
  runners: readonly ProjectRunner[],
): Promise<Plan> {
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
  const usesNpx = toBuild.length > 0 && (await callsNpx(before));
  const build = toBuild.length > 0 ? planBuild(toBuild, manager, usesNpx) : undefined;

  // What starts at the root can reach any member. Otherwise pnpm can leave out those that nothing needs.
  const owners = testFiles.flatMap((file) => packagesAbove(after, file).slice(0, 1));
  const startsAtRoot = [...launches, ...toBuild, ...owners].some(({ folder }) => folder === rootFolder);
  const only =
    manager.kind !== "pnpm" || startsAtRoot ? undefined : atBase(withDependencies(after, [...owners, ...loaded]));

  const versions = { engines: before.root.manifest.engines.node, pinned: await pinnedNodeVersions(before) };
  const installing = (members: typeof only): Promise<Step[]> =>
    installSteps({ before, after, manager, only: members, asOf, tests });
  const install = await installing(only);
  const building = [...(usesNpx ? [npxStep(asOf)] : []), ...(build ? [build.step] : [])];

  // A lean install goes without the examples, which can hold most of the dependencies, and if it can without the build.
  const ofProduct = after.members.filter(({ folder }) => !isBesideTheProduct(`${folder}/`));
  const fewer = atBase(withDependencies(after, [after.root, ...ofProduct, ...owners, ...loaded]));
  const hasFewer =
    manager.kind === "pnpm" &&
    !only &&
    before.members.some((each) => !fewer.includes(each)) &&
    !(await isHoisted(before));
  const skipsBuild = build && chosen && (await mayLoadSource(after, owners, chosen.configNames, setupFiles));
  const leanSteps = async (): Promise<Step[]> => [
    ...(hasFewer ? await installing(fewer.filter((each) => each !== before.root)) : install),
    ...(skipsBuild ? [] : building),
  ];
  return {
    toolchain: nodeToolchain({ ...versions, inCi: ci.inputs("actions/setup-node", "node-version") }, runner),
    as_of: asOf,
    steps: [...install, ...building],
    runner,
    test_command: launches[0]?.command ?? nodeTestCommand(after, firstTest, manager),
    ...(launches.length > 0 && {
      test_folders: launches.map(({ folder, command }) => ({ folder, test_command: command })),
    }),
    ...(build && { rebuild_command: build.rebuild }),
    ...(setupFiles.length > 0 && { own_paths: setupFiles }),
    ...((hasFewer || skipsBuild) && { lean: { steps: await leanSteps(), ...(skipsBuild && { skips_build: true }) } }),
  };
}

function runtimeDependencies(manifest: PackageJson): Record<string, string> {
  const requiredPeers = Object.entries(manifest.peerDependencies).filter(
    ([name]) => !manifest.peerDependenciesMeta[name]?.optional,
  );
  return { ...Object.fromEntries(requiredPeers), ...manifest.dependencies };
}

/** A dependency may need the package itself, and npm would keep a fixed version of it in the image. */
export const holdAtBuggyVersion = (name: string, version: string): string =>
  `npm pkg set ${word(`overrides[${name}]=${version}`)}`;

/** A published package gets its runtime dependencies beside it, and is linked among them under its own name. */
export function nodePackageRecipe(
  source: {
    package: string;
    version: string;
    buggy: PackageJson;
    fixed: PackageJson;
    extras: readonly string[];
    fixChangesManifest?: boolean;
  },
  asOf: string,
): Recipe {
  const extras = source.extras.map((spec) => {
    const at = spec.lastIndexOf("@");
    return at > 0 ? [spec.slice(0, at), spec.slice(at + 1)] : [spec, "*"];
  });
  const dependencies: Record<string, string> = {
    ...runtimeDependencies(source.fixed),
    ...runtimeDependencies(source.buggy),
    ...(source.fixChangesManifest && runtimeDependencies(source.fixed)),
    ...Object.fromEntries(extras),
  };
  const optional = Object.entries(source.buggy.optionalDependencies).filter(([name]) => !(name in dependencies));
  const manifest = { dependencies, ...(optional.length > 0 && { optionalDependencies: Object.fromEntries(optional) }) };

  const link = `../env/node_modules/${source.package}`;
  const backToWorkspace = posix.relative(posix.dirname(`/env/node_modules/${source.package}`), "/testbed");
  return {
    toolchain: nodeToolchain({ engines: source.buggy.engines.node }, "node:test"),
    as_of: asOf,
    steps: [
      {
        why: "What the package needs at run time, as it was on the day of the fix.",
        run: continued([
          "mkdir ../env && cd ../env && printf '%s\\n'",
          ...JSON.stringify(manifest, null, 2).split("\n").map(word),
          "> package.json",
          ...(source.package in dependencies ? [] : [`&& ${holdAtBuggyVersion(source.package, source.version)}`]),
          `&& npm install ${QUIET_AND_INERT} --before=${asOf}`,
        ]),
      },
      {
        why: "Importing the package by name loads the workspace.",
        run: continued([
          `rm -rf ${word(link)} && mkdir -p ${word(posix.dirname(link))}`,
          `&& ln -s ${backToWorkspace} ${word(link)}`,
          "&& ln -s ../env/node_modules node_modules && echo node_modules >> .git/info/exclude",
        ]),
      },
    ],
    runner: "node:test",
    test_command: "node --test",
  };
}
