import { posix } from "node:path";
import { foldersUpFrom, type Tree } from "../tree";
import type { Workflows } from "../workflows";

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
export async function preferredVersions(tree: Tree, folder: string, ci: Workflows): Promise<string[][]> {
  const file = foldersUpFrom(folder)
    .map((each) => posix.join(each, ".python-version"))
    .find((path) => tree.paths.has(path));
  const pinned = (file && (await tree.read(file))) ?? "";
  const inCi = ["actions/setup-python", "astral-sh/setup-uv"].flatMap((action) => ci.inputs(action, "python-version"));
  return [[pinned.replace(/#.*/g, "")], inCi];
}
