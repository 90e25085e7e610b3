import { isScriptedModel } from "../task/scripted-model";
import { goFiles } from "./go/files";
import { javaFiles } from "./java/files";
import { javascriptFiles } from "./javascript/files";
import { pythonFiles } from "./python/files";
import type { Language } from "./recipe";
import { rustFiles } from "./rust/files";
import { foldersOf, NAMED_AS_TEST, nameOf, RUNNER_CONFIG, type SourceFiles } from "./source-files";

/** The part of each language's definition that pages can import. */
export const SOURCE_FILES: Record<Language, SourceFiles> = {
  node: javascriptFiles,
  python: pythonFiles,
  java: javaFiles,
  rust: rustFiles,
  go: goFiles,
};

/** What makes a path a test's. Exported scripts give these to awk, so they use only what it knows too. */
export const TEST_PATH_PATTERNS = {
  names: [
    NAMED_AS_TEST,
    RUNNER_CONFIG,
    /^(conftest\.py|\.?pytest\.ini|bugsmith_model\.(py|mjs))$/,
    /(_test\.(go|rs|rb|exs|cc|cpp)|_tests\.rs|^tests\.rs|_spec\.rb|[a-z0-9]Tests?\.(java|kt|cs|php)|\.snap)$/,
  ],
  lowerCaseFolder:
    /^(tests?|__(tests|snapshots|mocks|(test)?fixtures)__|tests?[-_]?(data|fixtures|files|assets|resources)|e2e|(unit|integration|e2e)[-_]tests?|tests?[-_](unit|integ|integration|e2e))$|\.tests$/,
};

/** Tests and what supports them, as opposed to the source that a fix repairs, as far as a path tells. */
export function isTestPath(path: string): boolean {
  const { names, lowerCaseFolder } = TEST_PATH_PATTERNS;
  return (
    names.some((pattern) => pattern.test(nameOf(path))) ||
    foldersOf(path.toLowerCase()).some((folder) => lowerCaseFolder.test(folder))
  );
}

export function languageOf(path: string): Language | null {
  return (Object.keys(SOURCE_FILES) as Language[]).find((each) => SOURCE_FILES[each].ending.test(path)) ?? null;
}

export function isRunnableTest(path: string): boolean {
  const language = languageOf(path);
  return language !== null && SOURCE_FILES[language].isRunnableTest(path);
}

/** Whether only the project's other files can tell this test's path from the product's. `isShipped` reads them. */
export function mayBeShipped(path: string): boolean {
  const language = languageOf(path);
  if (!language || !isTestPath(path) || isScriptedModel(path) || nameOf(path) === "conftest.py") return false;
  // Of all the folders of tests, only a `test` below the top is ever a part of the product.
  const isOfTests = (folder: string, depth: number): boolean =>
    TEST_PATH_PATTERNS.lowerCaseFolder.test(folder.toLowerCase()) && (folder !== "test" || depth === 0);
  return !foldersOf(path).some(isOfTests) && SOURCE_FILES[language].mayBeShipped(path);
}

export const mayNeedServices = (test: string): boolean =>
  /(^|[/._-])(e2e|integ|integration|live|benchmarks?|examples?)([/._-]|$)/i.test(test);

export function importsOf(script: string): string[] {
  const specifiers = script.matchAll(/\b(?:from|import|require)\s{0,9}\(?\s{0,9}["']([^"'\n]{1,300})["']/g);
  return [...specifiers].map((match) => match[1] as string);
}

/** Whether a path lies in documentation, examples or the like. In a monorepo, each package has its own. */
export const isBesideTheProduct = (path: string): boolean =>
  /(^|\/)(docs?|examples?|samples?|demos?|cookbook|playgrounds?|benchmarks?|website|\.[\w-]+)\//i.test(path);
