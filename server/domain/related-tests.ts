import { posix } from "node:path";
import { importsOf, isRunnableTest, languageOf } from "./test-paths";

const MANIFEST = /(^|\/)(package\.json|pyproject\.toml|setup\.py|pom\.xml|Cargo\.toml|go\.mod)$/;
const NEEDS_SERVICES = /(^|[/._-])(e2e|integration|live|benchmarks?|examples?)([/._-]|$)/i;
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

/**
 * The project's tests in the language and package of `anchor`, the most related to the changed files first. One that
 * is neither named after such a file nor imports one has a score of 0.
 */
export async function rankTests(
  project: { paths: readonly string[]; read(path: string): Promise<string | undefined> },
  anchor: string,
  changed: readonly string[],
): Promise<{ path: string; score: number }[]> {
  const packages = new Set(project.paths.filter((path) => MANIFEST.test(path)).map(posix.dirname));
  const packageOf = (path: string): string => {
    const folder = posix.dirname(path);
    return folder === "." || packages.has(folder) ? folder : packageOf(folder);
  };
  const names = [...new Set(changed.filter((path) => languageOf(path) === languageOf(anchor)).map(moduleName))];
  const isNamed = (test: string): boolean => names.some((name) => subjectOf(test) === plain(name));
  const nearest = project.paths
    .filter((path) => isRunnableTest(path) && languageOf(path) === languageOf(anchor))
    .filter((path) => packageOf(path) === packageOf(anchor) && !NEEDS_SERVICES.test(path))
    .map((path) => ({ path, score: isNamed(path) ? 2 : 0, nearness: sharedFolders(anchor, path) }))
    .sort((a, b) => b.score - a.score || b.nearness - a.nearness)
    .slice(0, MOST_READ);

  for (const test of nearest) {
    const text = (await project.read(test.path)) ?? "";
    if (names.some((name) => imports(test.path, text, name))) test.score++;
  }
  return nearest.sort((a, b) => b.score - a.score).map(({ path, score }) => ({ path, score }));
}
