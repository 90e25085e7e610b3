import { split } from "shlex";
import type { Workflows } from "../workflows";
import type { PackageJson } from "./package-json";

export const PROJECT_RUNNERS = ["vitest", "jest", "mocha"] as const;
export type ProjectRunner = (typeof PROJECT_RUNNERS)[number];

/** How one of a package's scripts starts a test runner. */
export interface Invocation {
  runner: ProjectRunner;
  /** The words before the runner's name: variables, wrappers and Node's own options. */
  prefix: string[];
  args: string[];
}

const RUNS_SCRIPT = /\b(?:npm|pnpm|yarn) (?:run )?([\w:.-]+)/;
const RUNNER_WORD = /(?:^|\/)_?(vitest|jest|mocha)(?:\.[cm]?js)?$/;
const OTHER_SUITE = /int(egration)?\b|e2e|browser|live|bench/;

function wordsOf(command: string): string[] {
  try {
    return split(command);
  } catch {
    return [];
  }
}

/** Those of `test`, then of the scripts that CI runs, then of other test scripts, following scripts that they run. */
export function invocationsOf({ scripts = {} }: PackageJson, ci: Workflows): Invocation[] {
  const seen = new Set<string>();
  function inScript(name: string): Invocation[] {
    if (seen.has(name) || !Object.hasOwn(scripts, name)) return [];
    seen.add(name);
    return (scripts[name] ?? "").split(/&&|\|\||;/).flatMap((command) => {
      const called = RUNS_SCRIPT.exec(command)?.[1] ?? "";
      if (Object.hasOwn(scripts, called)) return inScript(called);
      const all = wordsOf(command);
      const at = all.findIndex((each) => RUNNER_WORD.test(each));
      const runner = PROJECT_RUNNERS.find((each) => each === RUNNER_WORD.exec(all[at] ?? "")?.[1]);
      return runner ? [{ runner, prefix: all.slice(0, at), args: all.slice(at + 1) }] : [];
    });
  }

  const inCi = ci.commands.flatMap((line) => RUNS_SCRIPT.exec(line)?.[1] ?? []);
  const others = [...inCi, ...Object.keys(scripts)].filter((name) => /test|unit/.test(name) && !OTHER_SUITE.test(name));
  return ["test", "test:unit", ...others].flatMap(inScript);
}
