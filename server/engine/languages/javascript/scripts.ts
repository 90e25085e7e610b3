import { wordsOfCommand } from "../../base/shell";
import type { Workflows } from "../workflows";
import type { PackageJson, Project } from "./project";

export const CONFIG_ENDINGS = ["ts", "mts", "cts", "js", "mjs", "cjs", "json"];

/** How a runner that a package installs is found and started. Its name is its package's and its program's. */
export interface PackageRunner {
  /** The module whose import shows that a test is written for it. */
  imported: string;
  start: string;
  configNames: readonly string[];
  /** A script's options that say how tests load. The rest choose tests or shape the output, which Bugsmith does itself. */
  keptOptions: RegExp;
  /** The same, for options that take no value. */
  keptSwitches?: readonly string[];
  shortOptions: Readonly<Record<string, string>>;
  /** Its settings in package.json go on the command line, as a patch is free to change that file. */
  fixedOptions?(own: {
    settings: object | string;
    /** Its config file, seen from the package. */
    config: string | undefined;
    /** Whether the package's script names that file. */
    isConfigNamed: boolean;
    keep(args: readonly string[]): string[];
  }): string[];
}

export type ProjectRunner = PackageRunner & { name: string; label: string };

/** What shows which runner a package uses. */
export interface Clues {
  project: Project;
  ci: Workflows;
  runners: readonly ProjectRunner[];
}

/** How one of a package's scripts starts a test runner. */
export interface Invocation {
  runner: ProjectRunner;
  /** The words before the runner's name: variables, wrappers and Node's own options. */
  prefix: string[];
  args: string[];
}

const RUNS_SCRIPT = /\b(?:npm|pnpm|yarn) (?:run )?([\w:.-]+)/;
const PROGRAM = /(?:^|\/)_?([\w-]+)(?:\.[cm]?js)?$/;
const OTHER_SUITE = /int(egration)?\b|e2e|browser|live|bench/;

/** Those of `test`, then of the scripts that CI runs, then of other test scripts, following scripts that they run. */
export function invocationsOf({ scripts = {} }: PackageJson, { ci, runners }: Clues): Invocation[] {
  const seen = new Set<string>();
  function inScript(name: string): Invocation[] {
    if (seen.has(name) || !Object.hasOwn(scripts, name)) return [];
    seen.add(name);
    return (scripts[name] ?? "").split(/&&|\|\||;/).flatMap((command) => {
      const called = RUNS_SCRIPT.exec(command)?.[1] ?? "";
      if (Object.hasOwn(scripts, called)) return inScript(called);
      const all = wordsOfCommand(command);
      const started = all.map((each) => runners.find(({ name }) => name === PROGRAM.exec(each)?.[1]));
      const at = started.findIndex(Boolean);
      const runner = started[at];
      return runner ? [{ runner, prefix: all.slice(0, at), args: all.slice(at + 1) }] : [];
    });
  }

  const inCi = ci.commands.flatMap((line) => RUNS_SCRIPT.exec(line)?.[1] ?? []);
  const others = [...inCi, ...Object.keys(scripts)].filter((name) => /test|unit/.test(name) && !OTHER_SUITE.test(name));
  return ["test", "test:unit", ...others].flatMap(inScript);
}
