import { posix } from "node:path";
import { CouldNotRun, listAll, word, words } from "../../base";
import { importsOf } from "../test-paths";
import { foldersUpFrom, isWithin, pathFrom, resolveModule, type Tree } from "../tree";
import { dependenciesOf, type Package, type Project, packagesAbove, packagesOf } from "./project";
import { type Clues, type Invocation, invocationsOf, type ProjectRunner } from "./scripts";

const OTHER_RUNNERS = ["ava", "bun:test", "@playwright/test"];

function configOf({ tree }: Project, folder: string, runner: ProjectRunner): string | undefined {
  return runner.configNames.map((name) => posix.join(folder, name)).find((path) => tree.paths.has(path));
}

/** The runners that a package starts in a script, or has settings for. */
function runnersUsedBy({ folder, manifest }: Package, clues: Clues): ProjectRunner[] {
  return [
    ...invocationsOf(manifest, clues).map(({ runner }) => runner),
    ...clues.runners.filter((runner) => configOf(clues.project, folder, runner) ?? manifest[runner.name]),
  ];
}

const declaresTests = (source: string): boolean => /(?<![\w.])(describe|it|test|suite)(\.\w+){0,3}[(`]/.test(source);

const usesGlobals = (source: string): boolean =>
  /(^|; ?)(describe|it|test)\(/m.test(source) &&
  !/\b(import|const|let|var)\b[^;()=]{0,200}\b(describe|it|test)\b/.test(source);

function labelsOf(runners: readonly ProjectRunner[], last: "and" | "or"): string {
  const labels = runners.map(({ label }) => label);
  return listAll(labels, last);
}

function importedRunner(
  testSources: readonly string[],
  runners: readonly ProjectRunner[],
): ProjectRunner | "node:test" | undefined {
  const imports = testSources.flatMap(importsOf);
  const known = imports.includes("node:test")
    ? "node:test"
    : runners.find(({ imported }) => imports.includes(imported));
  const other = OTHER_RUNNERS.find((name) => imports.includes(name));
  if (known || !other) return known;
  throw new CouldNotRun(
    "unsupported",
    `The tests use ${other}, and only node:test, ${labelsOf(runners, "and")} can be run.`,
  );
}

/** A published package comes with no runner of its own. */
export function requireNodeTest(testSources: readonly string[], runners: readonly ProjectRunner[]): void {
  const runner = importedRunner(testSources, runners);
  if (runner === "node:test" || !(runner || testSources.some(usesGlobals))) return;
  const used = runner?.name ?? "the globals of Jest or Mocha";
  throw new CouldNotRun("unsupported", `The tests use ${used}, and an npm package is tested only with node:test.`);
}

/** The runner that the first test imports, else that of the nearest package that has one. Null stands for node:test. */
export function chooseRunner(clues: Clues, tests: Readonly<Record<string, string>>): ProjectRunner | null {
  const { project, runners } = clues;
  const sources = Object.values(tests);
  const above = packagesAbove(project, Object.keys(tests)[0] ?? "");
  const installedBy = (packages: readonly Package[]): ProjectRunner[] =>
    packages.flatMap(({ manifest }) => runners.filter(({ name }) => name in dependenciesOf(manifest)));
  const usual = [...above.flatMap((each) => runnersUsedBy(each, clues)), ...installedBy(above)];
  const first = sources.find(declaresTests);
  const runner =
    importedRunner(first ? [first] : [], runners) ?? importedRunner(sources, runners) ?? (first ? usual[0] : undefined);

  if (!runner && sources.some(usesGlobals)) {
    const missing = labelsOf(runners, "or");
    throw new CouldNotRun("unsupported", `The tests use a runner's globals, but the project has no ${missing}.`);
  }
  if (!runner || runner === "node:test") return null;
  if (![...usual, ...installedBy(packagesOf(project))].includes(runner)) {
    throw new CouldNotRun("unsupported", `The tests use ${runner.name}, which the project doesn't depend on.`);
  }
  return runner;
}

/** How a runner starts in one package. */
export interface Launch {
  folder: string;
  command: string;
  /** The runner's options, each as `--name=value` or `--name`. */
  options: string[];
  config: string | undefined;
}

function keptOptions(runner: ProjectRunner, args: readonly string[]): string[] {
  return args.flatMap((arg, index) => {
    const [, written = "", inline] = /^(-[\w-]+)(?:=(.*))?$/.exec(arg) ?? [];
    const name = runner.shortOptions[written] ?? written;
    if (runner.keptSwitches?.includes(name)) return name;
    return runner.keptOptions.test(name) ? `${name}=${inline ?? args[index + 1] ?? ""}` : [];
  });
}

/** The variables that a script sets, with Node's options among them. One that needs a shell's expansion is left out. */
function variablesOf(prefix: Invocation["prefix"]): string[] {
  const assigned = prefix.filter((each) => /^[A-Z_][A-Z\d_]*=[^$`]*$/.test(each) && !/^(PATH=|BUGSMITH_)/.test(each));
  const variables = new Map(assigned.map((each) => [each.split("=")[0], each.slice(each.indexOf("=") + 1)]));
  const flags = prefix.filter((each) => /^--(experimental-[\w-]+|no-warnings)$/.test(each));
  if (flags.length > 0) variables.set("NODE_OPTIONS", [variables.get("NODE_OPTIONS") ?? [], flags].flat().join(" "));
  return [...variables].map(([name, value]) => `${name}=${word(value)}`);
}

function launchIn({ folder, manifest }: Package, runner: ProjectRunner, clues: Clues): Launch {
  const { project } = clues;
  const { prefix = [], args = [] } = invocationsOf(manifest, clues).find((each) => each.runner === runner) ?? {};
  const kept = keptOptions(runner, args);
  const named = kept.find((option) => option.startsWith("--config="))?.slice("--config=".length);
  const config = named ? posix.join(folder, named) : configOf(project, folder, runner);
  const fixed = runner.fixedOptions?.({
    settings: manifest[runner.name] ?? {},
    config: config && pathFrom(folder, config),
    isConfigNamed: Boolean(named),
    keep: (given) => keptOptions(runner, given),
  });
  const options = [...(fixed ?? []), ...kept];

  const toolFolders = [...foldersUpFrom(folder).filter((each) => isWithin(each, project.root.folder))]
    .map((each) => pathFrom(folder, each))
    .concat(posix.join(pathFrom(folder, "."), "../env"));
  const path = toolFolders.map((each) => `$PWD/${posix.join(each, "node_modules/.bin")}`).join(":");
  const command = [`PATH="${path}:$PATH"`, ...variablesOf(prefix), runner.start, words(options)].join(" ").trim();
  return { folder, command, options, config };
}

/** A test starts from the nearest package that has a script or settings for the runner, else from its own. */
export function planLaunches(clues: Clues, testFiles: readonly string[], runner: ProjectRunner): Launch[] {
  const homes = testFiles.map((file) => {
    const above = packagesAbove(clues.project, file);
    return above.find((each) => runnersUsedBy(each, clues).includes(runner)) ?? above[0] ?? clues.project.root;
  });
  return [...new Set(homes)].map((home) => launchIn(home, runner, clues));
}

// A config is code and none of it runs here, so paths are picked out of the text that follows these settings.
const SETUP_SETTING =
  /\b(?:setupFiles\w*|globalSetup|globalTeardown|testEnvironment|testRunner|preset|require|file)["']?(?:: ?|=)(\[[^\]]{0,2000}|.{0,300}(?:\n *- .{0,300})*)/g;
const MOST_CONFIGS = 20;

function setupNamedIn(tree: Tree, text: string, folders: readonly string[]): string[] {
  const values = Array.from(text.matchAll(SETUP_SETTING), ([, value = ""]) => value.replaceAll("<rootDir>", "."));
  // What follows a value on its line may be another setting, which names source.
  const paths = values.flatMap((value) => value.split(/,\s*["']?\w+["']?:/)[0]?.match(/[\w@./-]+/g) ?? []);
  return paths
    .filter((path) => /[./]/.test(path) && /\w/.test(path))
    .flatMap((path) => folders.flatMap((folder) => resolveModule(tree, posix.join(folder, path)) ?? []));
}

/** The runner's config, the configs that it builds on, and the setup files that any of them names. */
export async function setupFilesOf(
  { project: { tree }, runners }: Clues,
  { folder, options, config }: Launch,
): Promise<string[]> {
  const marks = ["vite", ...runners.map(({ name }) => name)];
  const isConfig = (specifier: string): boolean =>
    specifier.startsWith(".") && marks.some((mark) => specifier.includes(mark));
  const fallback = resolveModule(tree, posix.join(folder, "vite.config"));
  const configs = new Set([config ?? fallback ?? []].flat().filter((path) => tree.paths.has(path)));
  const setup = options.flatMap((option) => setupNamedIn(tree, option, [folder]));
  for (const path of configs) {
    const text = (await tree.read(path)) ?? "";
    setup.push(...setupNamedIn(tree, text, [posix.dirname(path), folder]));
    for (const specifier of importsOf(text).filter(isConfig)) {
      const base = resolveModule(tree, posix.join(posix.dirname(path), specifier));
      if (base && configs.size < MOST_CONFIGS) configs.add(base);
    }
  }
  return [...new Set([...configs, ...setup])];
}
