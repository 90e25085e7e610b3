import { posix } from "node:path";
import type { Tree } from "../tree";
import type { Install } from "./install";
import { withDependencies } from "./lockfile";
import { extrasIn, isFromGit, nameIn, normalisedName } from "./metadata";
import { filesWithin, modulesImportedBy } from "./projects";
import { GPU_STACK, type Part, requirementsOf, TEST_GROUPS } from "./selection";

/** The names of development and optional packages that the tests show no sign of needing. */
export interface Unneeded {
  all: string[];
  /** Those of them that come from a git repository, or depend on one that does. */
  fromGit: string[];
}

// They lint, check types, write docs or make releases. A plugin of pytest changes how tests run, so none is here.
const OTHER_TOOLS = new RegExp(
  `^(?!pytest)(${[
    "ruff|black|isort|yapf|autopep8|autoflake|flake8.*|pylint.*|pyflakes|pycodestyle|pydocstyle|bandit|codespell|vulture",
    "mypy|(based)?pyright|pyrefly|ty|types-.*|.*-stubs",
    ".*sphinx.*|mkdocs.*|mike|zensical|pdoc3?|furo|myst-.*|jupyter|jupyterlab|notebook",
    "pre-commit.*|twine|bump2?version|commitizen|towncrier|tox|tox-.*|nox",
  ].join("|")})$`,
);
const FOR_DEVELOPMENT = /(?<![a-z])(dev|test|ci\b|lint|doc(?!k))/;
const NOT_RUN_BY_TESTS = /(^|\/)(\.[^/]+|docs?|examples?)\//;
const MOST = { filesRead: 200, packages: 500 };
const MODULE_NAMES = new Map([
  ["pillow", "pil"],
  ["beautifulsoup4", "bs4"],
  ["scikit-learn", "sklearn"],
  ["grpcio", "grpc"],
]);

const modulesOf = (name: string): string[] => [name, MODULE_NAMES.get(name) ?? name.replace(/^py(thon-)?/, "")];

const importedBy = (sources: readonly string[]): string[] =>
  sources.flatMap(modulesImportedBy).map((module) => normalisedName(module.split(".")[0] ?? ""));

/** The extras that are there only because another list asks for them, as a test extra may for `project[all]`. */
function gatheredExtras(part: Part): string[] {
  const ofItself = requirementsOf(part).filter((each) => nameIn(each) === part.project.name);
  return ofItself.flatMap(extrasIn).filter((name) => !TEST_GROUPS.includes(name));
}

/** The requirements of those extras that neither the project's code nor any of its tests import. */
async function gatheredInVain(tree: Tree, parts: readonly Part[]): Promise<Set<string>> {
  const namesIn = (part: Part): string[] => requirementsOf(part).map(nameIn);
  const gatherers = parts.filter((part) => gatheredExtras(part).length > 0);
  const paths = gatherers
    .flatMap(({ project: { folder } }) => filesWithin(tree, folder).map((path) => ({ folder, path })))
    .filter(({ path }) => path.endsWith(".py") && !NOT_RUN_BY_TESTS.test(path));
  if (paths.length > MOST.filesRead) return new Set();

  const sources: string[] = [];
  for (const { folder, path } of paths) sources.push((await tree.read(posix.join(folder, path))) ?? "");
  const imported = new Set(importedBy(sources));
  const askedFor = new Set(
    parts.flatMap((part) => {
      const gathered = new Set(gatheredExtras(part));
      return namesIn({ ...part, extras: part.extras.filter((name) => !gathered.has(name)) });
    }),
  );
  // A module is often named for one word of its package, as `websocket` is for `websocket-client`.
  const isImported = (name: string): boolean =>
    name.startsWith("pytest") || [...modulesOf(name), ...name.split("-")].some((module) => imported.has(module));
  return new Set(gatherers.flatMap(namesIn).filter((name) => !askedFor.has(name) && !isImported(name)));
}

/** `sources` are the fix's tests with their conftest.py files, and `settings` are pytest's. */
export async function findUnneeded(
  tree: Tree,
  { before, after, lock, tools }: Install,
  { sources, settings }: { sources: readonly string[]; settings: readonly string[] },
): Promise<Unneeded> {
  const parts = [...before.parts, ...after.parts];
  const files = [...before.files, ...after.files];
  const inFiles = (forDevelopment: boolean): string[] =>
    files
      .filter(({ path }) => FOR_DEVELOPMENT.test(path) === forDevelopment)
      .flatMap(({ requirements, fromGit }) => [...requirements, ...fromGit]);
  const atRunTime = [
    ...parts.flatMap((part) => requirementsOf({ ...part, extras: [], groups: [] })),
    ...inFiles(false),
  ];
  const requirements = [...atRunTime, ...parts.flatMap(requirementsOf), ...inFiles(true), ...tools];
  const required = new Set([...atRunTime.map(nameIn), ...before.ownNames]);
  const optional = [...new Set(requirements.map(nameIn))].filter((name) => !required.has(name));
  if (optional.length > MOST.packages) return { all: [], fromGit: [] };

  /** These packages, and all that the lockfile says they bring. */
  function broughtBy(names: readonly string[]): string[] {
    const wanted = new Set(names);
    const extras = requirements
      .filter((each) => wanted.has(nameIn(each)))
      .flatMap((each) => extrasIn(each).map((extra) => `${nameIn(each)}/${extra}`));
    return [...withDependencies(lock, [...names, ...extras])];
  }
  const broughtWithout = (leftOut: readonly string[]): Set<string> =>
    new Set(broughtBy([...required, ...optional.filter((name) => !leftOut.includes(name))]));

  const inGit = new Set([
    ...requirements.filter(isFromGit).map(nameIn),
    ...files.flatMap(({ fromGit }) => fromGit),
    ...parts.flatMap(({ project }) => project.fromGit),
    ...(lock?.packages.filter(({ source }) => source.git).map(({ name }) => name) ?? []),
  ]);
  const needsGit = (name: string): boolean => broughtBy([name]).some((each) => inGit.has(each));
  const needsGpu = (name: string): boolean => broughtBy([name]).some((each) => GPU_STACK.test(each));
  const inVain = await gatheredInVain(tree, after.parts);
  const doubtful = optional.filter(
    (name) => OTHER_TOOLS.test(name) || inVain.has(name) || needsGit(name) || needsGpu(name),
  );

  // A test may start a tool by its name. One that imports a GPU stack in its body is seldom the test of the fix.
  const quoted = sources.flatMap((text) =>
    Array.from(text.matchAll(/["']([\w-]{2,60})["']/g), ([, name = ""]) => name),
  );
  const inSettings = settings.flatMap((text) => text.match(/\w[\w-]*/g) ?? []);
  const named = new Set([...importedBy(sources), ...[...quoted, ...inSettings].map(normalisedName)]);
  const loaded = new Set(importedBy(sources.map((text) => text.replace(/^[ \t].*/gm, ""))));
  const thereAnyway = broughtWithout(doubtful);
  const unused = doubtful.filter((name) => {
    const signs = needsGpu(name) ? loaded : named;
    return !broughtBy([name]).some((each) => !thereAnyway.has(each) && modulesOf(each).some((one) => signs.has(one)));
  });
  const kept = broughtWithout(unused);
  const all = unused.filter((name) => !kept.has(name)).sort();
  const keptWithTools = broughtWithout(all.filter(needsGit));
  return { all, fromGit: all.filter((name) => needsGit(name) && !keptWithTools.has(name)) };
}
