import { posix } from "node:path";
import { word, words } from "../../../domain/shell";
import { foldersUpFrom, isWithin, pathFrom } from "../tree";
import type { Workflows } from "../workflows";
import { configOf, runnersOf } from "./choose-runner";
import { type Package, type Project, packagesAbove } from "./project";
import { type Invocation, invocationsOf, type ProjectRunner } from "./scripts";

/** How a runner starts in one package. */
export interface Launch {
  folder: string;
  command: string;
  /** The runner's options, each as `--name=value` or `--name`. */
  options: string[];
  config: string | undefined;
}

// A script's options that say how tests load. The rest choose tests or shape the output, which Bugsmith does itself.
const KEPT_OPTIONS: Record<ProjectRunner, RegExp> = {
  vitest: /^--(config|environment|pool|testTimeout|globals)$/,
  jest: /^--(config|env|preset|testTimeout)$/,
  mocha: /^--(config|require|file|import|loader|experimental-loader|node-option|ui|timeout)$/,
};
const SHORT_OPTIONS: Record<ProjectRunner, Record<string, string>> = {
  vitest: { "-c": "--config" },
  jest: { "-c": "--config" },
  mocha: { "-r": "--require", "-n": "--node-option", "-u": "--ui", "-t": "--timeout" },
};

function keptOptions(runner: ProjectRunner, args: readonly string[]): string[] {
  return args.flatMap((arg, index) => {
    const [, written = "", inline] = /^(-[\w-]+)(?:=(.*))?$/.exec(arg) ?? [];
    const name = SHORT_OPTIONS[runner][written] ?? written;
    if (!KEPT_OPTIONS[runner].test(name)) return [];
    return name === "--globals" ? name : `${name}=${inline ?? args[index + 1] ?? ""}`;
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

/** Settings in package.json go on the command line, as a patch is free to change that file. */
function fixedSettings(runner: ProjectRunner, { manifest }: Package, hasConfig: boolean): string[] {
  const settings = manifest[runner] ?? {};
  if (runner === "jest" && !hasConfig) {
    return [`--config=${typeof settings === "string" ? settings : JSON.stringify(settings)}`];
  }
  if (runner !== "mocha") return [];
  const args = Object.entries(settings).flatMap(([name, value]) => [value].flat().map((each) => `--${name}=${each}`));
  return ["--no-package", ...keptOptions(runner, args)];
}

function launchIn(project: Project, home: Package, runner: ProjectRunner, ci: Workflows): Launch {
  const { folder } = home;
  const { prefix = [], args = [] } = invocationsOf(home.manifest, ci).find((each) => each.runner === runner) ?? {};
  const kept = keptOptions(runner, args);
  const named = kept.find((option) => option.startsWith("--config="))?.slice("--config=".length);
  const config = named ? posix.join(folder, named) : configOf(project, folder, runner);
  const options = [
    ...(runner === "jest" && config && !named ? [`--config=${pathFrom(folder, config)}`] : []),
    ...fixedSettings(runner, home, config !== undefined),
    ...kept,
  ];

  const toolFolders = [...foldersUpFrom(folder).filter((each) => isWithin(each, project.root.folder))]
    .map((each) => pathFrom(folder, each))
    .concat(posix.join(pathFrom(folder, "."), "../env"));
  const path = toolFolders.map((each) => `$PWD/${posix.join(each, "node_modules/.bin")}`).join(":");
  const start = runner === "vitest" ? "vitest run" : runner;
  const command = [`PATH="${path}:$PATH"`, ...variablesOf(prefix), start, words(options)].join(" ").trim();
  return { folder, command, options, config };
}

/** A test starts from the nearest package that has a script or settings for the runner, else from its own. */
export function planLaunches(
  project: Project,
  testFiles: readonly string[],
  runner: ProjectRunner,
  ci: Workflows,
): Launch[] {
  const homes = testFiles.map((file) => {
    const above = packagesAbove(project, file);
    return above.find((each) => runnersOf(project, each, ci).includes(runner)) ?? above[0] ?? project.root;
  });
  return [...new Set(homes)].map((home) => launchIn(project, home, runner, ci));
}
