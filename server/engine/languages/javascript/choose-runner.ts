import { posix } from "node:path";
import { CouldNotRun } from "../../../domain/errors";
import { importsOf } from "../../../domain/test-paths";
import type { Workflows } from "../workflows";
import { dependenciesOf } from "./package-json";
import { type Package, type Project, packagesAbove, packagesOf } from "./project";
import { invocationsOf, PROJECT_RUNNERS, type ProjectRunner } from "./scripts";

const RUNNER_BY_IMPORT = new Map<string, ProjectRunner | "node:test">([
  ["node:test", "node:test"],
  ["vitest", "vitest"],
  ["@jest/globals", "jest"],
  ["mocha", "mocha"],
]);
const OTHER_RUNNERS = ["ava", "bun:test", "@playwright/test"];

const SCRIPT_ENDINGS = ["ts", "mts", "cts", "js", "mjs", "cjs"];
const CONFIG_NAMES: Record<ProjectRunner, string[]> = {
  vitest: ["config", "workspace"].flatMap((kind) => [...SCRIPT_ENDINGS, "json"].map((end) => `vitest.${kind}.${end}`)),
  jest: [...SCRIPT_ENDINGS, "json"].map((end) => `jest.config.${end}`),
  mocha: ["cjs", "js", "mjs", "yaml", "yml", "jsonc", "json"].map((end) => `.mocharc.${end}`),
};

export function configOf({ tree }: Project, folder: string, runner: ProjectRunner): string | undefined {
  return CONFIG_NAMES[runner].map((name) => posix.join(folder, name)).find((path) => tree.paths.has(path));
}

/** The runners that a package starts in a script, or has settings for. */
export function runnersOf(project: Project, { folder, manifest }: Package, ci: Workflows): ProjectRunner[] {
  return [
    ...invocationsOf(manifest, ci).map(({ runner }) => runner),
    ...PROJECT_RUNNERS.filter((runner) => configOf(project, folder, runner) ?? manifest[runner]),
  ];
}

const declaresTests = (source: string): boolean => /(?<![\w.])(describe|it|test|suite)(\.\w+){0,3}[(`]/.test(source);

const usesGlobals = (source: string): boolean =>
  /(^|; ?)(describe|it|test)\(/m.test(source) &&
  !/\b(import|const|let|var)\b[^;()=]{0,200}\b(describe|it|test)\b/.test(source);

function importedRunner(testSources: readonly string[]): ProjectRunner | "node:test" | undefined {
  const imports = testSources.flatMap(importsOf);
  const known = [...RUNNER_BY_IMPORT].find(([name]) => imports.includes(name))?.[1];
  const other = OTHER_RUNNERS.find((name) => imports.includes(name));
  if (known || !other) return known;
  throw new CouldNotRun(
    "unsupported",
    `The tests use ${other}, and only node:test, Vitest, Jest and Mocha can be run.`,
  );
}

/** A published package comes with no runner of its own. */
export function requireNodeTest(testSources: readonly string[]): void {
  const runner = importedRunner(testSources) ?? (testSources.some(usesGlobals) ? "the globals of Jest or Mocha" : null);
  if (runner && runner !== "node:test") {
    throw new CouldNotRun("unsupported", `The tests use ${runner}, and an npm package is tested only with node:test.`);
  }
}

/** The runner that the first test imports, else that of the nearest package that has one. */
export function chooseRunner(
  project: Project,
  tests: Readonly<Record<string, string>>,
  ci: Workflows,
): ProjectRunner | "node:test" {
  const sources = Object.values(tests);
  const above = packagesAbove(project, Object.keys(tests)[0] ?? "");
  const installedBy = (packages: readonly Package[]): ProjectRunner[] =>
    packages.flatMap(({ manifest }) => PROJECT_RUNNERS.filter((runner) => runner in dependenciesOf(manifest)));
  const usual = [...above.flatMap((each) => runnersOf(project, each, ci)), ...installedBy(above)];
  const first = sources.find(declaresTests);
  const runner = importedRunner(first ? [first] : []) ?? importedRunner(sources) ?? (first ? usual[0] : undefined);

  if (!runner && sources.some(usesGlobals)) {
    throw new CouldNotRun(
      "unsupported",
      "The tests use a runner's globals, but the project has no Vitest, Jest or Mocha.",
    );
  }
  if (!runner || runner === "node:test") return "node:test";
  if (![...usual, ...installedBy(packagesOf(project))].includes(runner)) {
    throw new CouldNotRun("unsupported", `The tests use ${runner}, which the project doesn't depend on.`);
  }
  return runner;
}
