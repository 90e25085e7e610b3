import { posix } from "node:path";
import { CouldNotRun } from "./errors";
import { isScriptedModel, SCRIPTED_MODEL_FILES } from "./scripted-model";
import { importsOf, isTestPath } from "./test-paths";

/** Where a given test belongs in a repository: where the fix has its namesake, else where its imports resolve. */
export function placeTest(
  test: { name: string; content: string },
  project: { files: readonly string[]; changed: readonly string[] },
): string {
  const namesake = project.changed.find((path) => isTestPath(path) && posix.basename(path) === test.name);
  if (namesake) return namesake;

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
