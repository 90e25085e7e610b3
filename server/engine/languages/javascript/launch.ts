import { posix } from "node:path";
import { word, words } from "../../base/shell";
import { importsOf } from "../test-paths";
import { foldersUpFrom, isWithin, pathFrom, resolveModule, type Tree } from "../tree";
import { configOf, runnersUsedBy } from "./choose-runner";
import { type Package, packagesAbove } from "./project";
import { type Clues, type Invocation, invocationsOf, type ProjectRunner } from "./scripts";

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
