import { posix } from "node:path";
import { foldersUpFrom, importsOf, isRunnableTest, type Language, languageOf, mayNeedServices } from "../../languages";
import { RUST_TEST } from "../../languages/rust/inline-tests";
import { protectedFiles, type VersionContent, withRelatedTests } from "../../task";

const MANIFEST = /(^|\/)(package\.json|pyproject\.toml|setup\.py|pom\.xml|Cargo\.toml|go\.mod)$/;
// A control character in a name could not be told from the end of a line in a script or a report.
const OTHERS_CODE = /(^|\/)(\.git|node_modules|vendor|third_party|site-packages)\/|\p{Cc}/u;
const RUST_SOURCE = /(^|\/)src\/.*\.rs$/;
const MOST_READ = 300;

/** What a file is called in an import: its name, or its folder's where it stands for the folder. */
function moduleName(path: string): string {
  const { name, dir } = posix.parse(path);
  return /^(index|__init__|mod|lib)$/.test(name) ? posix.basename(dir) : name;
}

const plain = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, "");
const subjectOf = (test: string): string => plain(posix.parse(test).name.replace(/^tests?_|[._-]?(tests?|spec)$/i, ""));

function imports(test: string, text: string, name: string): boolean {
  if (languageOf(test) === "node") return importsOf(text).some((specifier) => moduleName(specifier) === name);
  const lines = text.match(/^[ \t]*(from|import|use) [^#\n]*/gm) ?? [];
  return lines.some((line) => line.split(/\W+/).includes(name));
}

function sharedFolders(a: string, b: string): number {
  const folders = new Set(posix.dirname(a).split("/"));
  return posix
    .dirname(b)
    .split("/")
    .filter((folder) => folders.has(folder)).length;
}

export interface Project {
  paths: readonly string[];
  read(path: string): Promise<string | undefined>;
}

/** Gives a function that finds the folder of the nearest manifest above a path. */
function packagesIn(paths: readonly string[]): (path: string) => string {
  const packages = new Set(paths.filter((path) => MANIFEST.test(path)).map(posix.dirname));
  return (path) => foldersUpFrom(posix.dirname(path)).find((folder) => packages.has(folder)) ?? ".";
}

/** A test that is neither named after a changed file nor imports one has a score of 0. */
async function nearestFirst(
  project: Project,
  tests: readonly string[],
  anchor: string,
  changed: readonly string[],
): Promise<{ path: string; score: number }[]> {
  const names = [...new Set(changed.filter((path) => languageOf(path) === languageOf(anchor)).map(moduleName))];
  const isNamed = (test: string): boolean => names.some((name) => subjectOf(test) === plain(name));
  const nearest = tests
    .map((path) => ({ path, score: isNamed(path) ? 2 : 0, nearness: sharedFolders(anchor, path) }))
    .sort((a, b) => b.score - a.score || b.nearness - a.nearness);

  for (const test of nearest.slice(0, MOST_READ)) {
    const text = (await project.read(test.path)) ?? "";
    if (names.some((name) => imports(test.path, text, name))) test.score++;
  }
  return nearest.sort((a, b) => b.score - a.score).map(({ path, score }) => ({ path, score }));
}

/** The project's tests in the language and package of `anchor`, the most related to the changed files first. */
export function rankTests(
  project: Project,
  anchor: string,
  changed: readonly string[],
): ReturnType<typeof nearestFirst> {
  const packageOf = packagesIn(project.paths);
  const tests = project.paths
    .filter((path) => isRunnableTest(path) && languageOf(path) === languageOf(anchor) && !changed.includes(path))
    .filter((path) => packageOf(path) === packageOf(anchor) && !mayNeedServices(path));
  return nearestFirst(project, tests, anchor, changed);
}

/** Those of these tests that are named after a changed file, or import one. */
export async function testsOfChange(
  project: Project,
  tests: readonly string[],
  changed: readonly string[],
): Promise<string[]> {
  const ranked = await nearestFirst(project, tests, tests[0] ?? "", changed);
  return ranked.filter(({ score }) => score > 0).map(({ path }) => path);
}

/** Whether `suiteFiles` needs this file's text. */
export const mayHoldTests = (path: string, language: Language): boolean =>
  languageOf(path) === language && !OTHERS_CODE.test(path) && (isRunnableTest(path) || RUST_SOURCE.test(path));

/**
 * The other test files of the packages that hold the fix and its tests, the nearest to the change first. Those that
 * look as if they need a service come last, since they are the likeliest to use up time for nothing.
 */
export async function suiteFiles(
  project: Project,
  content: VersionContent,
  changed: readonly string[],
): Promise<string[]> {
  const { recipe, test_files, test_patch_paths } = withRelatedTests(content);
  const packageOf = packagesIn(project.paths);
  const packages = new Set([...test_files, ...changed].map(packageOf));
  const taken = new Set([...test_files, ...test_patch_paths, ...protectedFiles(changed)]);

  const tests: string[] = [];
  for (const path of project.paths.toSorted()) {
    if (!mayHoldTests(path, recipe.toolchain.language) || taken.has(path)) continue;
    if (!packages.has(packageOf(path))) continue;
    if (isRunnableTest(path) || RUST_TEST.test((await project.read(path)) ?? "")) tests.push(path);
  }
  const ranked = (await nearestFirst(project, tests, test_files[0] ?? "", changed)).map(({ path }) => path);
  return ranked.sort((a, b) => Number(mayNeedServices(a)) - Number(mayNeedServices(b)));
}
