import type { Language } from "./recipe";

const SCRIPT = /\.[cm]?[jt]sx?$/;
const NAMED_AS_TEST = /^((test_.*|.*_test|tests?)\.py|(test([-_].*)?|.*[._-]test|.*\.spec)\.[cm]?[jt]sx?)$/;
const RUNNER_CONFIG = /^((vitest|jest)\.([A-Za-z0-9_-]+\.)?(config|setup|workspace)\.|\.mocharc\.)/;
/** What makes a path a test's. Exported scripts give these to awk, so they use only what it knows too. */
export const TEST_PATH_PATTERNS = {
  names: [
    NAMED_AS_TEST,
    RUNNER_CONFIG,
    /^(conftest\.py|\.?pytest\.ini|bugsmith_model\.(py|mjs))$/,
    /(_test\.(go|rs|rb|exs|cc|cpp)|_tests\.rs|^tests\.rs|_spec\.rb|[a-z0-9]Tests?\.(java|kt|cs|php)|\.snap)$/,
  ],
  lowerCaseFolder:
    /^(tests?|__(tests|snapshots|mocks|fixtures)__|testdata|e2e|(unit|integration|e2e)[-_]tests?)$|\.tests$/,
};
const SUPPORT_FOLDERS = /^(fixtures?|helpers?|support|utils?|mocks?|__\w+s__|testdata)$/;
// The names that Surefire runs.
const JAVA_TEST = /(^|\/)tests?\/(.*\/)?(Test\w*|\w*(Tests?|TestCase))\.java$/;
const LANGUAGES_BY_ENDING = { ".py": "python", ".java": "java", ".rs": "rust", ".go": "go" } as const;

const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
const foldersOf = (path: string): string[] => path.split("/").slice(0, -1);

const isNamedAsTest = (path: string): boolean => NAMED_AS_TEST.test(nameOf(path));

/** Tests and what supports them, as opposed to the source that a fix repairs. */
export function isTestPath(path: string): boolean {
  const { names, lowerCaseFolder } = TEST_PATH_PATTERNS;
  return (
    names.some((pattern) => pattern.test(nameOf(path))) ||
    foldersOf(path.toLowerCase()).some((folder) => lowerCaseFolder.test(folder))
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
