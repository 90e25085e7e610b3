import { posix } from "node:path";
import type { Language } from "./recipes/recipe";

const SCRIPT = /\.[cm]?[jt]sx?$/;
const TEST_FOLDERS = new Set(["test", "tests", "__tests__", "__snapshots__", "__mocks__", "testdata", "e2e"]);
const SUPPORT_FOLDERS = /^(fixtures?|helpers?|support|utils?|mocks?|__\w+s__|testdata)$/;

const foldersOf = (path: string): string[] => path.split("/").slice(0, -1);

function isNamedAsTest(path: string): boolean {
  const name = posix.basename(path);
  if (name.endsWith(".py")) return /^(test_.*|.*_test|tests?)\.py$/.test(name);
  return SCRIPT.test(name) && /^(test([-_].*)?|.*[._-]test|.*\.spec)$/.test(name.replace(SCRIPT, ""));
}

/** Tests and what supports them, as opposed to the source that a fix repairs. */
export function isTestPath(path: string): boolean {
  return (
    isNamedAsTest(path) ||
    /^(conftest\.py|\.?pytest\.ini)$/.test(posix.basename(path)) ||
    foldersOf(path).some((folder) => TEST_FOLDERS.has(folder.toLowerCase()))
  );
}

/** A file to hand to the runner. As in node:test, any script in a `test` folder is one, helpers aside. */
export function isRunnableTest(path: string): boolean {
  if (isNamedAsTest(path)) return true;
  const parts = path.replace(SCRIPT, "").split("/");
  const inTestFolder = parts.findIndex((part) => part === "test" || part === "tests" || part === "__tests__");
  return (
    SCRIPT.test(path) && inTestFolder >= 0 && !parts.slice(inTestFolder + 1).some((part) => SUPPORT_FOLDERS.test(part))
  );
}

export function languageOf(path: string): Language | null {
  if (path.endsWith(".py")) return "python";
  return SCRIPT.test(path) ? "node" : null;
}

export function importsOf(script: string): string[] {
  const specifiers = script.matchAll(/\b(?:from|import|require)\s{0,9}\(?\s{0,9}["']([^"'\n]{1,300})["']/g);
  return [...specifiers].map((match) => match[1] as string);
}

/** Where a given test belongs in a repository: where the fix has its namesake, else where its imports resolve. */
export function placeTest(
  test: { name: string; content: string },
  project: { files: readonly string[]; changed: readonly string[] },
): string {
  const namesake = project.changed.find((path) => isTestPath(path) && posix.basename(path) === test.name);
  if (namesake) return namesake;

  const files = new Set(project.files);
  const usual = ["tests", "test"].filter((folder) => project.files.some((path) => path.startsWith(`${folder}/`)));
  const relativeImports = importsOf(test.content).filter((specifier) => specifier.startsWith("."));
  const resolvesFrom = (folder: string): boolean =>
    relativeImports.every((specifier) =>
      ["", ".js", ".ts", "/index.js"].some((ending) => files.has(posix.join(folder, specifier + ending))),
    );
  const folders = [...usual, ".", "test", ...project.changed.map((path) => posix.dirname(path))];
  return posix.join(folders.find(resolvesFrom) ?? usual[0] ?? ".", test.name);
}
