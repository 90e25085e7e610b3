import { posix } from "node:path";
import { continued, word } from "../../base/shell";
import type { Plan, Recipe, TestedFix } from "../recipe";
import { foldersUpFrom, nearestFile, type Tree } from "../tree";
import { readWorkflows, type Workflows } from "../workflows";
import { changedTests } from "./changed-tests";
import { installsOf, testJobOf } from "./ci-commands";
import { installSteps, stepsWithout } from "./install";
import { launchSteps, planLaunch } from "./launch";
import { type Lockfile, lockedVersion, lockfileOf } from "./lockfile";
import { nameIn, type PythonMetadata } from "./metadata";
import { modulesImportedBy, ownersOf } from "./projects";
import { select } from "./selection";
import { findUnneeded } from "./unneeded";
import { installAsOf, VIRTUAL_ENVIRONMENT } from "./uv";

// The oldest that has an official image of this Debian, and that uv installs into.
const OLDEST_MINOR = 8;

const minorsIn = (versions: readonly string[]): number[] =>
  versions.flatMap((text) => Array.from(text.matchAll(/(?<![\w.])3\.(\d{1,2})(?!\d)/g), ([, minor]) => Number(minor)));

/**
 * Within what `requires-python` allows, the version nearest to one that the packages of the day had wheels for. It
 * comes from the first list of preferred versions that has any that is allowed.
 */
export function pythonVersion(asOf: string, requirement = "", preferred: readonly string[][] = []): string {
  const usual = asOf >= "2023" ? 11 : asOf >= "2022" ? 10 : 9;
  let least = OLDEST_MINOR;
  let most = Number.POSITIVE_INFINITY;
  for (const [, operator = "", digits, patch] of requirement.matchAll(/([<>=~]=|[<>])\s*3\.(\d+)(\.[\d*]+)?/g)) {
    const minor = Number(digits);
    if (!operator.startsWith("<")) least = Math.max(least, minor);
    if (operator.startsWith("<")) most = Math.min(most, operator === "<" ? minor - 1 : minor);
    if (operator === "==" || (operator === "~=" && patch)) most = Math.min(most, minor);
  }
  const [chosen] = preferred.flatMap((versions) =>
    minorsIn(versions)
      .filter((minor) => minor >= least && minor <= most)
      .sort((a, b) => Math.abs(a - usual) - Math.abs(b - usual) || a - b),
  );
  return `3.${chosen ?? Math.max(least, Math.min(usual, most))}`;
}

/** Those of the nearest `.python-version`, and then those that CI sets up. */
async function preferredVersions(tree: Tree, folder: string, ci: Workflows): Promise<string[][]> {
  const file = nearestFile(tree, folder, ".python-version");
  const pinned = (file && (await tree.read(file))) ?? "";
  const inCi = ["actions/setup-python", "astral-sh/setup-uv"].flatMap((action) => ci.inputs(action, "python-version"));
  return [[pinned.replace(/#.*/g, "")], inCi];
}

/** What, in pytest's settings or in a test, shows that a plugin is needed. */
const SIGNS: Record<string, RegExp> = {
  "pytest-asyncio": /\bmark\.asyncio\b|\bpytest_asyncio\b|\basyncio[-_]mode\b/,
  anyio: /\bmark\.anyio\b/,
  "pytest-trio": /\bmark\.trio\b|\btrio_mode\b/,
  "pytest-mock": /\bpytest_mock\b|[(,]\s{0,20}mocker\s?[,:)]/,
  "pytest-cov": /--cov\b|--no-cov\b/,
  "pytest-xdist": /^addopts[^\n]{0,300}[ "']-n ?(auto|logical|\d)|--numprocesses\b|--dist[= ]load/m,
  "pytest-timeout": /\bmark\.timeout\b|^addopts[^\n]{0,300}--timeout\b/m,
  "pytest-socket": /--(disable-socket|allow-hosts|allow-unix-socket)\b|\bpytest_socket\b/,
  "pytest-httpx": /\bpytest_httpx\b|[(,]\s{0,20}httpx_mock\s?[,:)]/,
  "pytest-subtests": /[(,]\s{0,20}subtests\s?[,:)]/,
  "pytest-rerunfailures": /--reruns\b/,
  "pytest-recording": /--(record-mode|block-network)\b/,
  "pytest-django": /\bmark\.django_db\b/,
};

const SETTINGS = ["pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];
const PYTEST_SECTION = /^\[(?:tool[.:])?pytest\b.*(?:\n(?!\[).*)*/gm;

/** The conftest.py files that pytest loads for these tests, and its sections of the settings above them. */
async function pytestSetupOf(
  tree: Tree,
  testFiles: readonly string[],
): Promise<{ conftests: string[]; settings: string[] }> {
  const folders = [...new Set(testFiles.flatMap((file) => foldersUpFrom(posix.dirname(file))))];
  const read = (names: readonly string[]): Promise<string[]> =>
    Promise.all(
      folders.flatMap((folder) => names.map(async (name) => (await tree.read(posix.join(folder, name))) ?? "")),
    );
  return {
    conftests: await read(["conftest.py"]),
    settings: (await read(SETTINGS)).flatMap((text) => text.replaceAll("\r", "").match(PYTEST_SECTION) ?? []),
  };
}

/** pytest and the plugins that these texts need. A project that locks pytest has locked all the plugins that it uses. */
function runnerFor(texts: readonly string[], lock: Lockfile | undefined): string[] {
  const isLocked = (name: string): boolean => lock?.packages.some((each) => each.name === name) ?? false;
  const plugins = Object.entries(SIGNS)
    .filter(([plugin, sign]) => texts.some((text) => sign.test(text)) && (isLocked(plugin) || !isLocked("pytest")))
    .map(([plugin]) => plugin);
  return ["pytest", ...plugins].map((name) => {
    const version = lockedVersion(lock, name);
    return version ? `${name}==${version}` : name;
  });
}

/** The recipe for a Python repository. */
export async function pythonRecipe({ tests, asOf, ...trees }: TestedFix): Promise<Plan> {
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
  const install = { before, after, lock, lockOfFix, tools, asOf };
  const unneeded = await findUnneeded(trees.after, install, { sources, settings });
  const changed = await Promise.all(
    Object.entries(tests).map(async ([path, text]) => changedTests((await trees.before.read(path)) ?? "", text)),
  );
  return {
    toolchain: { language: "python", version: pythonVersion(asOf, requiresPython, preferred) },
    as_of: asOf,
    steps: [...installSteps(install, unneeded.fromGit), ...launchSteps(launches)],
    runner: "pytest",
    test_command: launches[0]?.test_command ?? "",
    // Projects have settings of their own, and often each has a package named `tests`.
    ...(launches.length > 1 && { test_folders: launches }),
    ...(unneeded.all.length > 0 && {
      lean: { steps: [...stepsWithout(install, unneeded.all), ...launchSteps(launches)], must_pass: changed.flat() },
    }),
  };
}

const PUT_WORKSPACE_FIRST = [
  "import os, pathlib, sysconfig",
  'pathlib.Path(sysconfig.get_path("purelib"), "workspace.pth").write_text("import sys; sys.path.insert(0, %r)" % os.getcwd())',
].join("; ");

/** The buggy release is installed for its dependencies and metadata, and the workspace then stands in front of it. */
export function pythonPackageRecipe(
  source: { package: string; version: string; buggy: PythonMetadata; fixed: PythonMetadata; extras: readonly string[] },
  asOf: string,
): Recipe {
  const known = source.buggy.requirements.map(nameIn);
  const addedByFix = source.fixed.requirements.filter((requirement) => !known.includes(nameIn(requirement)));
  const targets = [`${source.package}==${source.version}`, ...addedByFix, ...source.extras, "pytest"];
  return {
    toolchain: { language: "python", version: pythonVersion(asOf, source.buggy.requiresPython) },
    as_of: asOf,
    steps: [
      VIRTUAL_ENVIRONMENT,
      {
        why: "What the package needs at run time, as it was on the day of the fix.",
        run: continued([...installAsOf(asOf), ...targets.map(word)]),
      },
      { why: "Importing the package loads the workspace.", run: `../env/bin/python -c ${word(PUT_WORKSPACE_FIRST)}` },
    ],
    runner: "pytest",
    test_command: "../env/bin/python -m pytest",
  };
}
