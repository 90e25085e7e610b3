import { posix } from "node:path";
import { isScriptedModel } from "../task/scripted-model";
import type { ProjectRunner } from "./javascript/scripts";
import type { Plan, TestedFix } from "./recipe";
import type { Manifest } from "./sections";
import { importsOf, isTestPath } from "./test-paths";
import { foldersUpFrom } from "./tree";

/** All that Bugsmith knows of one language, but for its `SourceFiles`. */
export interface LanguageDefinition {
  /** Plans a repository's environment. `runners` are those that a project's own packages may install. */
  recipe(fix: TestedFix, runners: readonly ProjectRunner[]): Promise<Plan>;
  /** What a project gets when it doesn't ask for another version. */
  defaultVersion: string;
  /** A full image, not a slim one: patches are applied with git, and some dependencies compile. */
  officialImage(version: string): string;
  versionCommand: readonly [tool: string, argument: string];
  /** Set while a recipe's steps run. */
  buildVariables: Readonly<Record<string, string>>;
  /** The variables with which its installers keep their downloads in this folder. None where those are the environment. */
  cacheVariables?(folder: string): Record<string, string>;
  /** What an install takes from one of its manifests, if less than all. It may throw for a text that is malformed. */
  installedFrom?(name: string, text: string): unknown;
  /** Whether every run compiles the project before its tests, and so needs more time. */
  compiles: boolean;
  /** Null where the installer fails with the status that it got, which is enough for `machineTrouble`. */
  indexProbe: IndexProbe | null;
  /** Where its runners look for a test that was given by name. */
  placeTest(test: GivenTest, project: FixedProject): string;
  /** Where a test of this source file would go, in a project that has none to take after. */
  placeFirstTest(source: string, files: readonly string[]): string;
  /** Files that can steer the tests, but that a bug may also lie in. A patch may change those that the fix changes. */
  toolPaths: readonly string[];
  /** The parts of its manifests that bear on the tests, whatever the runner. */
  manifests: readonly Manifest[];
}

/** Some installers report an outage as a missing package, and npm goes on without an optional one. */
interface IndexProbe {
  /** Finds, in a build's log, the package that the installer could not get. */
  missing: RegExp;
  /** The one to ask for where the log names none. */
  usual: string;
  /** Prints a line if the index does not answer. A 404 is an answer. */
  ask(name: string): string;
}

export interface GivenTest {
  name: string;
  content: string;
}

export interface FixedProject {
  files: readonly string[];
  changed: readonly string[];
}

/** The folder of the module in which the fix changes source of this kind. */
export function fixedModule({ files, changed }: FixedProject, ending: string, manifest: string): string {
  const source = changed.find((path) => path.endsWith(ending) && !isTestPath(path)) ?? changed[0] ?? ".";
  return foldersUpFrom(posix.dirname(source)).find((folder) => files.includes(posix.join(folder, manifest))) ?? ".";
}

/** The usual `placeFirstTest`: this path, in the nearest folder above the source that has the manifest. */
export function inModuleOf(manifest: string, test: string): LanguageDefinition["placeFirstTest"] {
  return (source, files) => posix.join(fixedModule({ files, changed: [source] }, "", manifest), test);
}

/** A script runs from any folder, so it goes in the first from which its relative imports resolve. */
export function placeScript(test: GivenTest, project: FixedProject): string {
  const files = new Set(project.files);
  const usual = ["tests", "test"].filter((folder) => project.files.some((path) => path.startsWith(`${folder}/`)));
  // The scripted model goes wherever the test does.
  const relativeImports = importsOf(test.content).filter((each) => each.startsWith(".") && !isScriptedModel(each));
  const resolvesFrom = (folder: string): boolean =>
    relativeImports.every((specifier) =>
      ["", ".js", ".ts", "/index.js"].some((ending) => files.has(posix.join(folder, specifier + ending))),
    );
  const folders = [...usual, ".", "test", ...project.changed.map((path) => posix.dirname(path))];
  return posix.join(folders.find(resolvesFrom) ?? usual[0] ?? ".", test.name);
}
