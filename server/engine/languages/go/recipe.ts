import { posix } from "node:path";
import { allOf, inFolder, RESTORE_WORKSPACE, word, words } from "../../base/shell";
import { filesNamed, inScratch, launcher, launcherStep, minorsOf, testsByModule } from "../compiled";
import type { Recipe, Step, TestedFix } from "../recipe";
import { nearestFile, pathFrom, type Tree } from "../tree";
import { readWorkflows } from "../workflows";

interface GoModule {
  name?: string;
  go?: string;
  toolchain?: string;
  /** Each module that is downloaded, as PATH@VERSION. */
  requires: string[];
  usesLocalModules: boolean;
  /** From go.sum: the modules whose code it names, and those of which it names only go.mod. */
  sums: { code: string[]; manifestOnly: string[] };
}

const VERSIONED = /^[a-z\d][\w.~/-]*@v[\w.+-]+$/i;

/** The words of each directive, with a block's verb put before each of its lines. */
function directivesOf(text: string): string[][] {
  let block: string[] = [];
  return text.split("\n").flatMap((line) => {
    const parts: string[] = line.replace(/\/\/.*/, "").match(/[()]|[^\s"()]+/g) ?? [];
    if (parts.at(-1) === "(" || parts[0] === ")") block = parts.slice(0, -1);
    else if (parts.length > 0) return [[...block, ...parts]];
    return [];
  });
}

/** Reads a go.mod or a go.work, and the go.sum beside it. */
async function readGoModule(tree: Tree, path: string): Promise<GoModule> {
  const directives = directivesOf((await tree.read(path)) ?? "");
  const all = (verb: string): string[][] => directives.filter(([first]) => first === verb).map((each) => each.slice(1));
  const replacements = new Map(all("replace").map((parts) => [parts[0], parts.slice(parts.indexOf("=>") + 1)]));
  const requires = all("require").map((parts) => (replacements.get(parts[0]) ?? parts).join("@"));

  const sumLines = directivesOf((await tree.read(posix.join(posix.dirname(path), "go.sum"))) ?? "");
  const summed = sumLines.map(([name, version]) => `${name}@${version}`);
  const code = new Set(summed.filter((each) => VERSIONED.test(each)));
  const manifests = summed.map((each) => each.replace(/\/go\.mod$/, "")).filter((each) => VERSIONED.test(each));
  return {
    name: all("module")[0]?.[0],
    go: all("go")[0]?.[0],
    toolchain: all("toolchain")[0]?.[0],
    requires: requires.filter((each) => VERSIONED.test(each)),
    usesLocalModules: [...replacements.values()].some((target) => target.length === 1),
    sums: { code: [...code], manifestOnly: manifests.filter((each) => !code.has(each)) },
  };
}

// The first whose `go test -json` tells results from printed text. It has a bookworm image.
const OLDEST = 20;

/** Go 1.20 came out in February 2023, and another has every August and February since. */
function releasedBy(asOf: string): number {
  const date = new Date(asOf);
  return OLDEST + Math.floor(((date.getUTCFullYear() - 2023) * 12 + date.getUTCMonth() - 2) / 6);
}

/** The `toolchain` line, else the newest in CI, else the `go` line, else the day's. Never below a `go` line. */
function goVersion(modules: readonly GoModule[], inWorkflows: readonly string[], asOf: string): string {
  const current = releasedBy(asOf);
  const required = minorsOf(modules.map(({ go }) => go));
  const tested = minorsOf(inWorkflows.map((version) => (version === "stable" ? `1.${current}` : version)));
  const asked = [minorsOf(modules.map(({ toolchain }) => toolchain)), tested, required].find(({ length }) => length);
  // A project may adopt a version in the month of its release, but not one that doesn't exist.
  return `1.${Math.max(OLDEST, Math.min(current + 1, Math.max(...(asked ?? [current]), ...required)))}`;
}

// Go sets these by itself, for the platform that it runs on.
const NOT_A_TAG =
  /^(ignore|cgo|race|gc|gccgo|unix|linux|darwin|windows|\w+bsd|dragonfly|solaris|illumos|aix|android|ios|plan9|js|wasm|wasip1|amd64|386|arm|arm64|ppc64\w*|s390x|riscv64|loong64|mips\w*|go1\..*|goexperiment\..*)$/;

const tagsGivenTo = (command: string): string[] =>
  /\s--?tags[= ]("[\w., ]+"|'[\w., ]+'|[\w.,]+)/.exec(command)?.[1]?.match(/[\w.]+/g) ?? [];

function tagsAskedBy(source: string): string[] {
  const terms: string[] = /^\/\/go:build (.*)/m.exec(source)?.[1]?.match(/!\([^)]*\)?|!?[\w.]+/g) ?? [];
  return terms.filter((term) => !term.startsWith("!") && !NOT_A_TAG.test(term));
}

/** The build tags that the tests ask for or CI always gives, and the race detector where CI and the tests use it. */
function goTestFlags(sources: readonly string[], ciCommands: readonly string[]): string[] {
  const commands = ciCommands.filter((command) => /\b(go test|gotestsum)\b/.test(command));
  const inCi = commands.map(tagsGivenTo);
  const always = inCi[0]?.filter((tag) => inCi.every((tags) => tags.includes(tag))) ?? [];
  const tags = [...new Set([...always, ...sources.flatMap(tagsAskedBy)])].sort();
  // The detector doubles the build, so it is only for tests that speak of a race.
  const detectsRaces =
    commands.some((command) => /\s--?race\b/.test(command)) && sources.some((source) => /\brace\b|Race/.test(source));
  return [
    "-vet=off",
    ...(tags.length > 0 ? [word(`-tags=${tags.join(",")}`)] : []),
    ...(detectsRaces ? ["-race"] : []),
  ];
}

const LAUNCHER = launcherStep("go", [
  'export GOPATH="$env/gopath" GOCACHE="$env/cache" GOTOOLCHAIN=local GOFLAGS="-modcacherw -buildvcs=false"',
  'exec go "$@"',
]);

// Go drops what its cache has not used for five days, and an image lives longer.
const KEEP_CACHE = "find ../env/cache -type f -exec touch -t 209901010000 {} +";

interface TestedModule {
  folder: string;
  tests: string[];
  before: GoModule;
  after: GoModule;
  workFile: string | undefined;
  isVendored: boolean;
}

const without = (all: readonly string[], known: readonly string[]): string[] => {
  const isKnown = new Set(known);
  return [...new Set(all)].filter((each) => !isKnown.has(each));
};

const pathOf = (requirement: string): string => requirement.slice(0, requirement.indexOf("@"));

function downloadStep(tree: Tree, { folder, before, workFile }: TestedModule): Step {
  const manifests = filesNamed(tree, /^go\.(mod|sum|work|work\.sum)$/);
  const readsOthers = workFile !== undefined || before.usesLocalModules;
  return {
    why: "The modules that go.mod and go.sum name.",
    run: inFolder(folder, `${launcher("go", folder)} mod download`),
    needs: manifests.filter((path) => readsOthers || posix.dirname(path) === folder),
  };
}

async function ownModules(tree: Tree): Promise<Set<string | undefined>> {
  const names = new Set<string | undefined>();
  for (const path of filesNamed(tree, /^go\.mod$/).filter((each) => !/(^|\/)(vendor|testdata)\//.test(each))) {
    names.add((await readGoModule(tree, path)).name);
  }
  return names;
}

function addedByFix({ before, after }: TestedModule, own: ReadonlySet<string | undefined>): Step[] {
  const added = [...without(after.requires, before.requires), ...without(after.sums.code, before.sums.code)];
  // A release of the repository's own module may hold the fix, so only its go.mod is fetched.
  const code = added.filter((each) => !own.has(pathOf(each)));
  const manifests = [...without(after.sums.manifestOnly, before.sums.manifestOnly), ...without(added, code)];
  const commands = [
    ...(code.length > 0 ? [`${launcher("go")} mod download ${words([...new Set(code)])}`] : []),
    ...(manifests.length > 0 ? [`${launcher("go")} list -m -e ${words(manifests)}`] : []),
  ];
  const why = "One build serves before and after, so it has the modules that the fix asks for.";
  return commands.length > 0 ? [{ why, run: inScratch([], commands) }] : [];
}

/** A module that the fix adds for its tests is required before each run, since a solver can't know of it. */
function testCommandOf(module: TestedModule, sources: readonly string[], flags: string): string {
  const go = launcher("go", module.folder);
  const known = module.before.requires.map(pathOf);
  const added = module.after.requires.filter((each) => !known.includes(pathOf(each)));
  const isImported = added.some((each) => sources.some((source) => source.includes(`"${pathOf(each)}`)));
  if (!isImported || module.workFile || module.isVendored) return `GOPROXY=off ${go} test ${flags}`;
  const requires = words(added.map((each) => `-require=${each}`));
  return `${go} mod edit ${requires} && GOPROXY=off GOSUMDB=off ${go} test -mod=mod ${flags}`;
}

function compileCommand(tree: Tree, { folder, tests }: TestedModule, flags: string): string {
  const existing = new Set(filesNamed(tree, /\.go$/).map((path) => posix.dirname(path)));
  const packages = [...new Set(tests.map((test) => posix.dirname(test)))].filter((each) => existing.has(each));
  const targets = words(packages.map((each) => `./${pathFrom(folder, each)}`));
  const go = launcher("go", folder);
  return inFolder(folder, packages.length > 0 ? `${go} test ${flags} -exec true ${targets}` : `${go} build testing`);
}

export async function goRecipe({ before, after, tests, asOf }: TestedFix): Promise<Recipe> {
  const modules: TestedModule[] = [];
  const workspaces: GoModule[] = [];
  for (const [folder, own] of testsByModule(before, "go.mod", Object.keys(tests))) {
    const manifest = posix.join(folder, "go.mod");
    const workFile = nearestFile(before, folder, "go.work");
    if (workFile) workspaces.push(await readGoModule(after, workFile));
    modules.push({
      folder,
      tests: own,
      before: await readGoModule(before, manifest),
      after: await readGoModule(after, manifest),
      workFile,
      isVendored: before.paths.has(posix.join(folder, "vendor/modules.txt")),
    });
  }
  const workflows = await readWorkflows(before);
  const sources = Object.values(tests);
  const flags = goTestFlags(sources, workflows.commands).join(" ");
  const manifests = [...workspaces, ...modules.flatMap((module) => [module.before, module.after])];
  const downloading = modules.filter(({ isVendored }) => !isVendored);
  const ownNames = await ownModules(after);
  const folders = modules.map((module) => ({
    folder: module.folder,
    test_command: testCommandOf(module, sources, flags),
  }));

  return {
    toolchain: {
      language: "go",
      version: goVersion(manifests, workflows.inputs("actions/setup-go", "go-version"), asOf),
    },
    as_of: asOf,
    steps: [
      LAUNCHER,
      ...downloading.map((module) => downloadStep(before, module)),
      ...downloading.flatMap((module) => addedByFix(module, ownNames)),
      {
        why: "The tested packages, compiled, so that a run compiles only what changes.",
        run: allOf([...modules.map((module) => compileCommand(before, module, flags)), KEEP_CACHE, RESTORE_WORKSPACE]),
      },
    ],
    runner: "go",
    test_command: folders[0]?.test_command ?? "",
    test_folders: folders,
  };
}
