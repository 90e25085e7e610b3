import type { Language } from "./recipes/recipe";

const SCRIPT = /\.[cm]?[jt]sx?$/;
const TEST_FOLDERS = new Set([
  "test",
  "tests",
  "__tests__",
  "__snapshots__",
  "__mocks__",
  "__fixtures__",
  "testdata",
  "e2e",
]);
const SUITE_FOLDER = /^(unit|integration|e2e)[-_]tests?$|\.tests$/;
const OTHER_TEST_FILE =
  /(_test\.(go|rs|rb|exs|cc|cpp)|_tests\.rs|^tests\.rs|_spec\.rb|[a-z\d]Tests?\.(java|kt|cs|php)|\.snap)$/;
const RUNNER_CONFIG = /^((vitest|jest)\.([\w-]+\.)?(config|setup|workspace)\.|\.mocharc\.)/;
const SUPPORT_FOLDERS = /^(fixtures?|helpers?|support|utils?|mocks?|__\w+s__|testdata)$/;
// The names that Surefire runs.
const JAVA_TEST = /(^|\/)tests?\/(.*\/)?(Test\w*|\w*(Tests?|TestCase))\.java$/;
const LANGUAGES_BY_ENDING = { ".py": "python", ".java": "java", ".rs": "rust", ".go": "go" } as const;

const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
const foldersOf = (path: string): string[] => path.split("/").slice(0, -1);

function isNamedAsTest(path: string): boolean {
  const name = nameOf(path);
  if (name.endsWith(".py")) return /^(test_.*|.*_test|tests?)\.py$/.test(name);
  return SCRIPT.test(name) && /^(test([-_].*)?|.*[._-]test|.*\.spec)$/.test(name.replace(SCRIPT, ""));
}

/** Tests and what supports them, as opposed to the source that a fix repairs. */
export function isTestPath(path: string): boolean {
  return (
    isNamedAsTest(path) ||
    /^(conftest\.py|\.?pytest\.ini|bugsmith_model\.(py|mjs))$/.test(nameOf(path)) ||
    RUNNER_CONFIG.test(nameOf(path)) ||
    OTHER_TEST_FILE.test(nameOf(path)) ||
    foldersOf(path.toLowerCase()).some((folder) => TEST_FOLDERS.has(folder) || SUITE_FOLDER.test(folder))
  );
}

/** Cargo's `tests` folder also holds shared modules, and programs that are meant not to compile. */
function isRustTest(path: string): boolean {
  if (/(^|\/|_)tests?\.rs$|(^|\/)src\/(.*\/)?tests\/mod\.rs$/.test(path)) return true;
  const parts = path.replace(/\.rs$/, "").split("/");
  const isSupport = (part: string): boolean => SUPPORT_FOLDERS.test(part) || /^(common|mod|ui|data)$/.test(part);
  return parts.includes("tests") && !parts.slice(parts.lastIndexOf("tests") + 1).some(isSupport);
}

/** A file to hand to the runner. As in node:test, any script in a `test` folder is one, helpers aside. */
export function isRunnableTest(path: string): boolean {
  if (path.endsWith(".rs")) return isRustTest(path);
  if (path.endsWith(".go")) return path.endsWith("_test.go") && !foldersOf(path).includes("testdata");
  if (path.endsWith(".java")) return JAVA_TEST.test(path) && !path.includes("src/test/resources/");
  if (RUNNER_CONFIG.test(nameOf(path))) return false;
  if (isNamedAsTest(path)) return true;
  const parts = path.replace(SCRIPT, "").split("/");
  const inTestFolder = parts.findIndex((part) => part === "test" || part === "tests" || part === "__tests__");
  return (
    SCRIPT.test(path) && inTestFolder >= 0 && !parts.slice(inTestFolder + 1).some((part) => SUPPORT_FOLDERS.test(part))
  );
}

export function languageOf(path: string): Language | null {
  if (SCRIPT.test(path)) return "node";
  return Object.entries(LANGUAGES_BY_ENDING).find(([ending]) => path.endsWith(ending))?.[1] ?? null;
}

export function importsOf(script: string): string[] {
  const specifiers = script.matchAll(/\b(?:from|import|require)\s{0,9}\(?\s{0,9}["']([^"'\n]{1,300})["']/g);
  return [...specifiers].map((match) => match[1] as string);
}
