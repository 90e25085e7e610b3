import { posix } from "node:path";
import { allOf, CouldNotRun, DAY_MS, inFolder, RESTORE_WORKSPACE, word } from "../../base";
import { filesNamed, ifPossible, inScratch, launcher, launcherStep, minorsOf, testsByModule } from "../compiled";
import type { Recipe, Step, TestedFix } from "../recipe";
import { nearestFile, pathFrom, type Tree } from "../tree";
import { readWorkflows, type Workflows } from "../workflows";
import { addTestDependencies, fetchAddedByFix, LOCK_SCRIPT, lockAsOf } from "./fix-dependencies";
import { featureOptions, readManifest, stubSources, workspaceOf } from "./manifest";

// The first that reads only the part of the index that it needs. It has a bookworm image.
const OLDEST = 70;
/** Its cargo can resolve as of a date. */
const RESOLVES_BY_DATE = 95;
// Rust is released every six weeks. This is a few days after 1.70, which leaves time for the image.
const OLDEST_AVAILABLE = Date.parse("2023-06-05");
const RELEASE_CYCLE_MS = 42 * DAY_MS;
// What follows the @ of the others is their own version.
const NAMES_RUST_IN_REF = "dtolnay/rust-toolchain";
const ACTIONS = [NAMES_RUST_IN_REF, "actions-rs/toolchain", "actions-rust-lang/setup-rust-toolchain"];

const releasedBy = (date: string): number =>
  OLDEST + Math.floor((Date.parse(date) - OLDEST_AVAILABLE) / RELEASE_CYCLE_MS);

/** The channel of the nearest rust-toolchain file, such as "1.80.1" or "nightly-2024-05-01". */
async function pinnedChannel(tree: Tree, folder: string): Promise<string | undefined> {
  const path = nearestFile(tree, folder, "rust-toolchain", "rust-toolchain.toml");
  const text = ((path && (await tree.read(path))) ?? "").trim();
  return (/^[ \t]*channel[ \t]*=[ \t]*["']([\w.-]+)/m.exec(text) ?? /^([\w.-]+)$/.exec(text))?.[1];
}

/** The pinned version, else the newest in CI, else the day's. Never below a `rust-version`. */
function rustVersion(
  project: { channel: string | undefined; required: (string | undefined)[]; isLocked: boolean },
  workflows: Workflows,
  asOf: string,
): string {
  const current = releasedBy(asOf);
  const inCi = [
    ...ACTIONS.flatMap((action) => workflows.inputs(action, "toolchain")),
    ...workflows.refs(NAMES_RUST_IN_REF),
  ];
  const channels = project.channel ? [project.channel] : inCi;
  const asked = minorsOf(channels.map((channel) => (channel === "stable" ? `1.${current}` : channel)));
  const wanted = Math.max(...(asked.length > 0 ? asked : [current]), ...minorsOf(project.required));
  return `1.${Math.max(project.isLocked ? OLDEST : RESOLVES_BY_DATE, Math.min(current + 1, wanted))}`;
}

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
