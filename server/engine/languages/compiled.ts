import { posix } from "node:path";
import { allOf, CouldNotRun, word, words } from "../base";
import type { Step } from "./recipe";
import { foldersUpFrom, pathFrom, type Tree } from "./tree";

export type Tool = "go" | "cargo" | "mvn";

export const writeLines = (path: string, lines: readonly string[]): string =>
  `printf '%s\\n' ${words(lines) || "''"} >${word(path)}`;

/** Writes `../env/TOOL`, a script that knows its own folder as `$env`, so a copy of the environment works anywhere. */
export function launcherStep(tool: Tool, lines: readonly string[], setUp: readonly string[] = []): Step {
  const script = ["#!/bin/sh", 'env=$(cd "$(dirname "$0")" && pwd -P)', ...lines];
  return {
    why: `A ${tool} that keeps its downloads and caches outside the workspace.`,
    run: allOf(["mkdir -p ../env", ...setUp, writeLines(`../env/${tool}`, script), `chmod +x ../env/${tool}`]),
    needs: [],
  };
}

/** The launcher, seen from a folder of the workspace. */
export const launcher = (tool: Tool, folder = "."): string => posix.join(pathFrom(folder, "."), "../env", tool);

/** Runs commands in a folder beside the workspace, which holds copies of these files and is then removed. */
export function inScratch(files: readonly string[], commands: readonly string[]): string {
  const copy = files.length > 0 ? [`tar -c -h -f - -- ${words(files)} | tar -x -f - -C ../scratch`] : [];
  return allOf(["mkdir ../scratch", ...copy, `(${allOf(["cd ../scratch", ...commands])})`, "rm -r ../scratch"]);
}

/** For work that only saves time: a later step does it again with the whole project, and fails if it must. */
export const ifPossible = (command: string): string => `{ ${command} || true; }`;

export const filesNamed = ({ paths }: Tree, name: RegExp): string[] =>
  [...paths].filter((path) => name.test(posix.basename(path))).sort();

/** The tests, by the nearest folder above each that has this manifest. */
export function testsByModule(tree: Tree, manifest: string, tests: readonly string[]): Map<string, string[]> {
  const modules = new Map<string, string[]>();
  for (const test of tests) {
    const folder = foldersUpFrom(posix.dirname(test)).find((each) => tree.paths.has(posix.join(each, manifest)));
    if (folder === undefined) {
      throw new CouldNotRun("unsupported", `No folder above ${test} has a ${manifest}, so no rule can build it.`);
    }
    modules.set(folder, [...(modules.get(folder) ?? []), test]);
  }
  return modules;
}

/** The N of each version that is written 1.N or 1.N.x. */
export const minorsOf = (versions: readonly (string | undefined)[]): number[] =>
  versions.flatMap((version) => /^\D{0,3}1\.(\d{1,3})(?!\d)/.exec(version ?? "")?.[1] ?? []).map(Number);
