import { posix } from "node:path";
import { CouldNotRun } from "../../base/errors";
import { listAll } from "../../base/text";
import { importsOf } from "../test-paths";
import { dependenciesOf, type Package, type Project, packagesAbove, packagesOf } from "./project";
import { type Clues, invocationsOf, type ProjectRunner } from "./scripts";

const OTHER_RUNNERS = ["ava", "bun:test", "@playwright/test"];

export function configOf({ tree }: Project, folder: string, runner: ProjectRunner): string | undefined {
  return runner.configNames.map((name) => posix.join(folder, name)).find((path) => tree.paths.has(path));
}

/** The runners that a package starts in a script, or has settings for. */
export function runnersUsedBy({ folder, manifest }: Package, clues: Clues): ProjectRunner[] {
  return [
    ...invocationsOf(manifest, clues).map(({ runner }) => runner),
    ...clues.runners.filter((runner) => configOf(clues.project, folder, runner) ?? manifest[runner.name]),
  ];
}

const declaresTests = (source: string): boolean => /(?<![\w.])(describe|it|test|suite)(\.\w+){0,3}[(`]/.test(source);

const usesGlobals = (source: string): boolean =>
  /(^|; ?)(describe|it|test)\(/m.test(source) &&
  !/\b(import|const|let|var)\b[^;()=]{0,200}\b(describe|it|test)\b/.test(source);

function labelsOf(runners: readonly ProjectRunner[], last: "and" | "or"): string {
  const labels = runners.map(({ label }) => label);
  return listAll(labels, last);
}

function importedRunner(
  testSources: readonly string[],
  runners: readonly ProjectRunner[],
): ProjectRunner | "node:test" | undefined {
  const imports = testSources.flatMap(importsOf);
  const known = imports.includes("node:test")
    ? "node:test"
    : runners.find(({ imported }) => imports.includes(imported));
  const other = OTHER_RUNNERS.find((name) => imports.includes(name));
  if (known || !other) return known;
  throw new CouldNotRun(
    "unsupported",
    `The tests use ${other}, and only node:test, ${labelsOf(runners, "and")} can be run.`,
  );
}

/** A published package comes with no runner of its own. */
export function requireNodeTest(testSources: readonly string[], runners: readonly ProjectRunner[]): void {
  const runner = importedRunner(testSources, runners);
  if (runner === "node:test" || !(runner || testSources.some(usesGlobals))) return;
  const used = runner?.name ?? "the globals of Jest or Mocha";
  throw new CouldNotRun("unsupported", `The tests use ${used}, and an npm package is tested only with node:test.`);
}

/** The runner that the first test imports, else that of the nearest package that has one. Null stands for node:test. */
export function chooseRunner(clues: Clues, tests: Readonly<Record<string, string>>): ProjectRunner | null {
  const { project, runners } = clues;
  const sources = Object.values(tests);
  const above = packagesAbove(project, Object.keys(tests)[0] ?? "");
  const installedBy = (packages: readonly Package[]): ProjectRunner[] =>
    packages.flatMap(({ manifest }) => runners.filter(({ name }) => name in dependenciesOf(manifest)));
  const usual = [...above.flatMap((each) => runnersUsedBy(each, clues)), ...installedBy(above)];
  const first = sources.find(declaresTests);
  const runner =
    importedRunner(first ? [first] : [], runners) ?? importedRunner(sources, runners) ?? (first ? usual[0] : undefined);

  if (!runner && sources.some(usesGlobals)) {
    const missing = labelsOf(runners, "or");
    throw new CouldNotRun("unsupported", `The tests use a runner's globals, but the project has no ${missing}.`);
  }
  if (!runner || runner === "node:test") return null;
  if (![...usual, ...installedBy(packagesOf(project))].includes(runner)) {
    throw new CouldNotRun("unsupported", `The tests use ${runner.name}, which the project doesn't depend on.`);
  }
  return runner;
}
