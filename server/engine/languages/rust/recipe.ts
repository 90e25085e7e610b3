import { posix } from "node:path";
import { CouldNotRun } from "../../base/errors";
import { allOf, inFolder, RESTORE_WORKSPACE, word } from "../../base/shell";
import { filesNamed, ifPossible, inScratch, launcher, launcherStep, testsByModule } from "../compiled";
import type { Recipe, Step, TestedFix } from "../recipe";
import { pathFrom, type Tree } from "../tree";
import { readWorkflows } from "../workflows";
import { featureOptions } from "./features";
import { addTestDependencies, fetchAddedByFix } from "./fix-dependencies";
import { LOCK_SCRIPT, lockAsOf } from "./lock-as-of";
import { readManifest, workspaceOf } from "./manifest";
import { stubSources } from "./stubs";
import { pinnedChannel, rustVersion } from "./version";

interface TestedPackage {
  folder: string;
  root: string;
  /** `cargo test` with the package's features, from its folder. */
  cargoTest: string;
  tests: string[];
}

function cargoLauncher(isNightly: boolean): Step {
  const lines = [
    'export PATH="$env/toolchain/bin:$PATH" CARGO_HOME="$env/cargo-home" CARGO_TARGET_DIR="$env/target"',
    "export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=0 CARGO_PROFILE_TEST_DEBUG=0 CARGO_TERM_COLOR=never",
    // No official image has a nightly compiler. With this, the stable one accepts unstable features.
    ...(isNightly ? ["export RUSTC_BOOTSTRAP=1"] : []),
    'exec cargo "$@"',
  ];
  // Called directly, the toolchain doesn't go through rustup, which would download what rust-toolchain names.
  return launcherStep("cargo", lines, ['ln -s "$(cd / && rustc --print sysroot)" ../env/toolchain']);
}

/** One test program is enough to compile the library and the dev-dependencies. */
async function compileCommand(tree: Tree, { folder, cargoTest, tests }: TestedPackage): Promise<string> {
  const { test: declared } = await readManifest(tree, folder);
  const name = tests
    .filter((path) => tree.paths.has(path))
    .map((path) => /^tests\/([^/]+)\.rs$/.exec(pathFrom(folder, path))?.[1])
    .find(Boolean);
  const targets = name && declared.every(({ path }) => !path) ? word(`--test=${name}`) : undefined;
  const hasLibrary = tree.paths.has(posix.join(folder, "src/lib.rs"));
  return inFolder(folder, `${cargoTest} --no-run ${targets ?? (hasLibrary ? "--lib" : "--tests")}`);
}

/** The recipe for a Rust repository. */
export async function rustRecipe(fix: TestedFix): Promise<Recipe> {
  const { before, after, tests, asOf } = fix;
  const workflows = await readWorkflows(before);
  const packages: TestedPackage[] = [];
  const folders: NonNullable<Recipe["test_folders"]> = [];
  const required: (string | undefined)[] = [];
  for (const [folder, own] of testsByModule(before, "Cargo.toml", Object.keys(tests))) {
    const manifest = await readManifest(before, folder);
    if (!manifest.package) {
      throw new CouldNotRun("bad_input", `${own[0]} is in no package of the workspace. Put it in one's tests folder.`);
    }
    const root = await workspaceOf(before, folder);
    const sources = Object.fromEntries(own.map((path) => [pathFrom(folder, path), tests[path] ?? ""]));
    const features = featureOptions(manifest, sources, workflows.commands);
    const cargoTest = [launcher("cargo", folder), "test", ...features].join(" ");
    packages.push({ folder, root, cargoTest, tests: own });
    const commands = [...(await addTestDependencies(fix, root, folder)), `${cargoTest} --offline`];
    folders.push({ folder, test_command: commands.join(" && ") });
    required.push((await readManifest(after, folder)).package?.["rust-version"]);
    required.push((await readManifest(after, root)).workspace?.package?.["rust-version"]);
  }

  const roots = [...new Set(packages.map(({ root }) => root))];
  const lockOf = (root: string): string => posix.join(root, "Cargo.lock");
  const unlocked = roots.filter((root) => !before.paths.has(lockOf(root)));
  const fetch = [
    ...unlocked.map((root) => inFolder(root, lockAsOf(asOf, root))),
    ...roots.map((root) => inFolder(root, `${launcher("cargo", root)} fetch`)),
  ];
  const manifests = filesNamed(before, /^Cargo\.toml$/);
  const needs = [
    ...manifests,
    ...roots.map(lockOf).filter((path) => before.paths.has(path)),
    ...[...before.paths].filter((path) => /(^|\/)\.cargo\/config(\.toml)?$/.test(path)),
  ];
  const compileStubs = packages.map(({ folder, cargoTest }) => inFolder(folder, `${cargoTest} --no-run --tests`));
  const channel = await pinnedChannel(before, packages[0]?.folder ?? ".");
  const version = rustVersion({ channel, required, isLocked: unlocked.length === 0 }, workflows, asOf);

  return {
    toolchain: { language: "rust", version },
    as_of: asOf,
    steps: [
      cargoLauncher(channel?.startsWith("nightly") ?? false),
      LOCK_SCRIPT,
      {
        why: `The crates ${unlocked.length > 0 ? "of the day of the fix" : "in Cargo.lock"}, compiled against empty sources.`,
        run: inScratch(needs, [
          ...(await stubSources(before, manifests)),
          ifPossible(allOf([...fetch, ...compileStubs])),
        ]),
        needs,
      },
      {
        why: "The tested packages, compiled. Cargo goes by time, so the sources must be newer than the empty ones.",
        run: allOf([
          "git ls-files -z -- '*.rs' | xargs -0 touch -c --",
          ...fetch,
          ...(await Promise.all(packages.map((each) => compileCommand(before, each)))),
          ...(unlocked.length > 0 ? ["echo Cargo.lock >>.git/info/exclude"] : []),
          RESTORE_WORKSPACE,
        ]),
      },
      ...(await Promise.all(roots.map((root) => fetchAddedByFix(fix, root, asOf)))).flat(),
    ],
    runner: "cargo",
    test_command: folders[0]?.test_command ?? "",
    test_folders: folders,
    // The build wrote these, so a patch that brings its own would not apply.
    ...(unlocked.length > 0 && { own_paths: unlocked.map(lockOf) }),
  };
}
