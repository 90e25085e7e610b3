import { posix } from "node:path";
import { isScriptedModel } from "./scripted-model";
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
