import { posix } from "node:path";
import { allOf, inFolder, RESTORE_WORKSPACE, word } from "../../base/shell";
import type { Recipe } from "../recipe";
import { importsOf, languageOf } from "../test-paths";
import { isWithin, resolveModule } from "../tree";
import { ACTIVATE_NPX } from "./npx";
import { activate, commandOf, type PackageManager } from "./package-manager";
import { type Package, type Project, packagesAbove, packagesOf, withDependencies } from "./project";

const MOST_FILES = 1500;
const OUTPUT_FOLDER = /(^|\/)(dist|build|lib|out|esm|cjs|generated)(\/|$)/;
const PATH_ALIAS = /^(@\/|~|#|src\/)/;
// Imports that load nothing: those of types, and those in a comment's example.
const NOT_LOADED = /^[ \t]*(?:(?:\*|\/\/).*|(?:import|export) type [^;'"]{0,2000}["'].*)/gm;

function targetsIn(value: unknown, depth = 0): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null || depth > 8) return [];
  return Object.entries(value).flatMap(([key, inner]) => (key === "types" ? [] : targetsIn(inner, depth + 1)));
}

/** The files that a package offers to those who import or run it. A pattern stands for its folder. */
function entriesOf({ folder, manifest }: Package): string[] {
  const targets = targetsIn([manifest.exports ?? manifest.main, manifest.bin]);
  return targets.map((target) => posix.join(folder, target.replace(/\/?[^/]*\*.*/, "")));
}

/** The entries that are not committed, so that only a build can make them. */
function builtEntriesOf({ tree }: Project, each: Package): string[] {
  const holdsSource = (folder: string): boolean => [...tree.paths].some((path) => isWithin(path, folder));
  return entriesOf(each).filter((entry) => !resolveModule(tree, entry) && !holdsSource(entry));
}

/** The packages whose built output these files load, directly or through the source that they import. */
export async function packagesLoadedBuilt(
  project: Project,
  tests: Readonly<Record<string, string>>,
  setupFiles: readonly string[],
): Promise<Package[]> {
  const { tree } = project;
  const isBuilt = new Map(packagesOf(project).map((each) => [each, builtEntriesOf(project, each).length > 0]));
  const loaded = new Set<Package>();
  const files = new Set([...Object.keys(tests), ...setupFiles]);
  const ownerOf = (path: string): Package => packagesAbove(project, path)[0] ?? project.root;

  // Where imports can't be followed, any member that the package depends on may be loaded.
  function assumeDependencies(owner: Package): void {
    for (const each of withDependencies(project, [owner])) if (each !== owner && isBuilt.get(each)) loaded.add(each);
  }

  function follow(file: string, specifier: string): void {
    if (specifier.startsWith(".")) {
      const path = posix.join(posix.dirname(file), specifier).replace(/\/$/, "");
      const source = resolveModule(tree, path);
      const owner = ownerOf(path);
      if (source) files.add(source);
      else if (path !== owner.folder && OUTPUT_FOLDER.test(path)) loaded.add(owner);
      // Node reads a folder's manifest before it looks for an index there.
      if (path === owner.folder) followPackage(owner);
      return;
    }
    const named = packagesOf(project).find(({ manifest: { name } }) => name !== "" && isWithin(specifier, name));
    if (named) followPackage(named);
    else if (PATH_ALIAS.test(specifier)) assumeDependencies(ownerOf(file));
  }

  function followPackage(each: Package): void {
    if (isBuilt.get(each)) loaded.add(each);
    else for (const entry of entriesOf(each)) files.add(resolveModule(tree, entry) ?? entry);
  }

  let count = 0;
  for (const file of files) {
    if (++count > MOST_FILES) assumeDependencies(ownerOf(file));
    else if (languageOf(file) === "node") {
      const text = tests[file] ?? (await tree.read(file)) ?? "";
      for (const specifier of importsOf(text.replace(NOT_LOADED, ""))) follow(file, specifier);
    }
  }

  // A test of a command starts it by its path, and imports nothing of it.
  for (const [file, text] of Object.entries(tests)) {
    const owner = ownerOf(file);
    const names = builtEntriesOf(project, owner).map((entry) => entry.split("/").slice(-2).join("/"));
    if (names.some((name) => name.includes("/") && text.includes(name))) loaded.add(owner);
  }
  return [...loaded];
}

const REDIRECTS_IMPORTS = /\b(alias(es)?|tsconfigPaths|moduleNameMapper|conditions)\b/;

/**
 * Whether the runner's settings may lead a member's name to its source, so that nothing has to be built. They are code,
 * and may come from a member that holds shared settings, so only a run can tell.
 */
export async function mayLoadSource(
  project: Project,
  owners: readonly Package[],
  configNames: readonly string[],
  setupFiles: readonly string[],
): Promise<boolean> {
  if (project.members.length === 0) return false;
  const members = withDependencies(project, owners).filter(({ folder }) =>
    /config|preset/.test(posix.basename(folder)),
  );
  const shared = members.flatMap(({ folder }) => configNames.map((name) => posix.join(folder, name)));
  for (const path of [...setupFiles, ...shared]) {
    if (REDIRECTS_IMPORTS.test((await project.tree.read(path)) ?? "")) return true;
  }
  return false;
}

const BUILD_SCRIPTS = ["build", "compile"];
const BUILDS_EVERY_MEMBER = /\b(turbo|nx|lerna|wsrun|workspaces)\b|\bpnpm .*(-r\b|--recursive|--filter|-F\b)| -ws\b/;
const BUILT_LIST = "../env/built";

const buildScriptOf = ({ manifest: { scripts = {} } }: Package): string | undefined =>
  BUILD_SCRIPTS.find((name) => name in scripts);

/**
 * Whose build scripts to run, in order. A root script that only runs each member's would also build the docs and
 * examples, so then just the members that the tests load are built.
 */
export function packagesToBuild(project: Project, loaded: readonly Package[]): Package[] {
  if (loaded.length === 0) return [];
  const { root } = project;
  const rootScript = root.manifest.scripts?.[buildScriptOf(root) ?? ""];
  const own = withDependencies(project, loaded).filter(buildScriptOf);
  const fansOut = own.length > 0 && BUILDS_EVERY_MEMBER.test(rootScript ?? "");
  return rootScript === undefined || (fansOut && !own.includes(root)) ? own : [root];
}

/** The step that builds the buggy code, and the command that builds a patched one from nothing. */
export function planBuild(
  packages: readonly Package[],
  manager: PackageManager,
  usesNpx: boolean,
): { step: Recipe["steps"][number]; rebuild: string } {
  const build = [
    ...activate(manager),
    ...(usesNpx ? [ACTIVATE_NPX] : []),
    ...packages.map((each) => inFolder(each.folder, `${commandOf(manager)} run ${word(buildScriptOf(each) ?? "")}`)),
  ];
  return {
    step: {
      why: "The tests load built output. What the build makes is listed, so that it can be made afresh after a patch.",
      run: allOf([
        ...build,
        RESTORE_WORKSPACE,
        "mkdir -p ../env",
        `git ls-files -z --others --directory --exclude-from=.git/info/exclude > ${BUILT_LIST}`,
        `tr '\\0' '\\n' < ${BUILT_LIST} | sed 's|^|/|' >> .git/info/exclude`,
      ]),
    },
    rebuild: [`xargs -0 rm -rf -- < ${BUILT_LIST}`, ...build].join(" && "),
  };
}
