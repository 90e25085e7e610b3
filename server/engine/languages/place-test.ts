import { posix } from "node:path";
import { CouldNotRun } from "../base/errors";
import { SCRIPTED_MODEL_FILES } from "../task/scripted-model";
import type { FixedProject, GivenTest } from "./definition";
import { LANGUAGES } from "./list";
import type { Language } from "./recipe";
import { importsOf, isTestPath, languageOf } from "./test-paths";

/** Where a given test belongs in a repository: where the fix has its namesake, else where its language looks for it. */
export function placeTest(test: GivenTest, project: FixedProject): string {
  const namesake = project.changed.find((path) => isTestPath(path) && posix.basename(path) === test.name);
  if (namesake) return namesake;
  return LANGUAGES[languageOf(test.name) ?? "node"].placeTest(test, project);
}

/** Where a test of this file would go, in a project that has none to take after. */
export function placeFirstTest({ path, language }: { path: string; language: Language }, files: string[]): string {
  return LANGUAGES[language].placeFirstTest(path, files);
}

const PYTHON_IMPORT = /^[ \t]*(from|import)[ \t]+bugsmith_model\b/m;

/** Where the scripted model must lie for a file to import it. Nowhere, if the file doesn't. */
export function scriptedModelPlaces(path: string, source: string): string[] {
  // `python -m` looks in the workspace's root, whatever the tests' packages and pytest's import mode.
  if (path.endsWith(".py")) return PYTHON_IMPORT.test(source) ? [SCRIPTED_MODEL_FILES.python] : [];

  return importsOf(source)
    .filter((specifier) => specifier.startsWith(".") && posix.basename(specifier) === SCRIPTED_MODEL_FILES.node)
    .map((specifier) => {
      const place = posix.join(posix.dirname(path), specifier);
      if (!place.startsWith("../")) return place;
      throw new CouldNotRun("bad_input", `${path} imports ${specifier}, which is outside the project.`);
    });
}
