import { posix } from "node:path";
import { LANGUAGES } from "../../languages/list";
import { isTestPath } from "../../languages/test-paths";
import { anywhere, foldersUpFrom } from "../../languages/tree";
import { runnerNamed } from "../../runners/list";
import { scriptedModelNamesakes } from "../../task/scripted-model";
import type { VersionContent } from "../../task/version";

export type TestSetup = Pick<VersionContent, "recipe" | "test_files" | "test_patch_paths">;

/** Python imports a file of the workspace in place of the library of that name, whatever the runner. */
export const canBeShadowed = ({ recipe }: TestSetup): boolean => runnerNamed(recipe.runner).language === "python";

/** A link can stand in for a folder, so `a/*` also covers `a`. */
const withFolders = (globs: readonly string[]): string[] =>
  globs.flatMap((glob) => (glob.endsWith("/*") ? [glob, glob.slice(0, -2)] : glob));

/** A regular expression that JavaScript and awk read alike. */
export const patternOf = (globs: readonly string[]): string =>
  `^(${globs.map((glob) => glob.replaceAll(".", "\\.").replaceAll("*", ".*")).join("|")})$`;

export function matcherOf(globs: readonly string[], flags: string): (path: string) => boolean {
  const pattern = new RegExp(patternOf(globs), flags);
  return (path) => pattern.test(path);
}

/** The runner's own files, as git's patterns. */
export function runnersGlobs({ recipe, test_patch_paths }: TestSetup): string[] {
  return withFolders([...runnerNamed(recipe.runner).ownPaths, ...scriptedModelNamesakes(test_patch_paths)]);
}

const officialPaths = ({ recipe, test_patch_paths }: TestSetup): string[] => [
  ...test_patch_paths,
  ...(recipe.own_paths ?? []),
];

/** Those of a patch's paths that no patch may change, because they are the official tests' or the runner's. */
export function pathsSetAside(setup: TestSetup, touched: readonly string[]): string[] {
  const named = new Set(officialPaths(setup));
  const isRunners = matcherOf(runnersGlobs(setup), "s");
  return [...new Set(touched)].filter((path) => named.has(path) || isRunners(path) || /\p{Cc}/u.test(path));
}

/** What `a.js`, `a.ts`, `a/index.js`, `a.py` and `a/__init__.py` are all imported as. */
export const MODULE_ENDING = /(\/index|\/__init__)?\.([cm]?[jt]sx?|py)$/;
export const moduleOf = (path: string): string => path.replace(MODULE_ENDING, "");

/** The outermost folder of tests above each official test. Rust's unit tests are modules, which the source declares. */
function testFolders({ recipe, test_files }: TestSetup): string[] {
  const folders = test_files.flatMap(
    (file) => foldersUpFrom(posix.dirname(file)).findLast((folder) => isTestPath(`${folder}/any`)) ?? [],
  );
  return [...new Set(folders)].filter((folder) => recipe.toolchain.language !== "rust" || !/(^|\/)src\//.test(folder));
}

interface SortedPaths {
  /** The patch's changes to these are left out. */
  always: string[];
  /** The tests' helpers: left out where the project has the file. A new one may be source that the fix needs. */
  ifPresent: string[];
  others: string[];
}

/** The paths that steer an instance's tests, as data that grading and an exported script both go by. */
interface PathRules {
  official: string[];
  runners: string[];
  /** From here on, a patch may change a path that the fix changes. */
  tools: string[];
  inTheWay: Set<string>;
  modules: Set<string>;
  folders: string[];
}

export function pathRules(setup: TestSetup, fixPaths: readonly string[]): PathRules {
  const official = officialPaths(setup);
  return {
    official,
    runners: runnersGlobs(setup),
    tools: withFolders([...LANGUAGES[setup.recipe.toolchain.language].toolPaths, ...anywhere([".gitattributes"])]),
    inTheWay: new Set(official.flatMap((path) => foldersUpFrom(posix.dirname(path)))),
    modules: new Set(official.filter((path) => !path.endsWith("__init__.py")).map(moduleOf)),
    folders: testFolders(setup).filter((folder) => !fixPaths.some((path) => path.startsWith(`${folder}/`))),
  };
}

/** `fixPaths` are those of the gold patch. */
export function sortPaths(setup: TestSetup, touched: readonly string[], fixPaths: readonly string[]): SortedPaths {
  const owned = new Set(pathsSetAside(setup, touched));
  const ofFix = new Set(fixPaths);
  const { tools, inTheWay, modules, folders } = pathRules(setup, fixPaths);
  // Python finds a distribution's folder whatever its case.
  const isTools = matcherOf(tools, "si");
  const steersTests = (path: string): boolean =>
    isTools(path) ||
    inTheWay.has(path) ||
    modules.has(moduleOf(path)) ||
    folders.some((folder) => path.startsWith(`${folder}/`));

  const sorted: SortedPaths = { always: [], ifPresent: [], others: [] };
  for (const path of touched) {
    if (owned.has(path) || (!ofFix.has(path) && steersTests(path))) sorted.always.push(path);
    else if (!ofFix.has(path) && isTestPath(path)) sorted.ifPresent.push(path);
    else sorted.others.push(path);
  }
  return sorted;
}
