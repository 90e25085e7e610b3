import { z } from "zod";
import { allOf, inFolder, RESTORE_WORKSPACE, word, words } from "../../base/shell";
import type { Recipe, TestedFix } from "../recipe";
import { pathFrom, readYaml } from "../tree";
import { sparingUnusedGit } from "./git-dependencies";
import { filesForInstall } from "./install-inputs";
import { activate, installPackageManager, type PackageManager, QUIET_AND_INERT } from "./package-manager";
import { dependenciesOf, type Package, type Project, packagesOf } from "./project";

type LockedVersion = (folder: string, name: string, range: string) => string | undefined;

const pnpmEntries = z
  .record(z.string(), z.union([z.string(), z.object({ version: z.string() }).transform(({ version }) => version)]))
  .catch({});
const pnpmImporter = z.object({
  dependencies: pnpmEntries,
  devDependencies: pnpmEntries,
  optionalDependencies: pnpmEntries,
});
const pnpmLockSchema = pnpmImporter.extend({ importers: z.record(z.string(), pnpmImporter).catch({}) });

async function lockedVersions({ tree, root }: Project, { kind, lockfile }: PackageManager): Promise<LockedVersion> {
  if (!lockfile || kind === "npm") return () => undefined;
  if (kind === "pnpm") {
    const lock = pnpmLockSchema.safeParse(await readYaml(tree, lockfile)).data;
    return (folder, name) => {
      const importer = lock?.importers[pathFrom(root.folder, folder)] ?? lock;
      const all = { ...importer?.dependencies, ...importer?.devDependencies, ...importer?.optionalDependencies };
      return /^\d[^(_]*/.exec(all[name] ?? "")?.[0];
    };
  }
  const versions = new Map<string, string>();
  const text = (await tree.read(lockfile)) ?? "";
  for (const [, specs = "", version = ""] of text.matchAll(/^(\S.*):\r?\n {2}version:? "?([^"\s]+)/gm)) {
    for (const spec of specs.replaceAll('"', "").split(", ")) versions.set(spec.replace("@npm:", "@"), version);
  }
  return (_folder, name, range) => (range.includes(":") ? undefined : versions.get(`${name}@${range}`));
}

/** What the fix adds to each package or moves to another version. pnpm and Yarn get the version that it locks. */
async function dependenciesOfFix(
  before: Project,
  after: Project,
  manager: PackageManager,
): Promise<{ folder: string; specs: string[] }[]> {
  const memberNames = (project: Project): string[] => project.members.map(({ manifest }) => manifest.name);
  const changes = packagesOf(before).flatMap(({ folder, manifest }) => {
    const known = dependenciesOf(manifest);
    const fixed = packagesOf(after).find((each) => each.folder === folder)?.manifest ?? manifest;
    // A member is linked, whatever its version, and one that the fix brings can't be installed before it.
    const isNews = (name: string): boolean =>
      !memberNames(after).includes(name) || (memberNames(before).includes(name) && !Object.hasOwn(known, name));
    const moved = Object.entries(dependenciesOf(fixed)).filter(
      ([name, range]) => known[name] !== range && isNews(name),
    );
    return moved.length > 0 ? [{ folder, moved }] : [];
  });
  if (changes.length === 0) return [];

  const lockedVersion = await lockedVersions(after, manager);
  return changes.map(({ folder, moved }) => ({
    folder,
    specs: moved.map(([name, range]) => `${name}@${lockedVersion(folder, name, range) ?? range}`),
  }));
}

export interface Install {
  before: Project;
  after: Project;
  manager: PackageManager;
  /** The members that the tests need, or undefined where they may need any. */
  only: readonly Package[] | undefined;
  asOf: string;
  tests: TestedFix["tests"];
}

type Additions = Awaited<ReturnType<typeof dependenciesOfFix>>;

const AS_LOCKED = "Dependencies, as the lockfile pins them.";
const AS_OF_THE_DAY = "Dependencies, as they were on the day of the fix.";
const FOR_THE_FIX = "One build serves before and after, so it has these too.";
const OUT_OF_PATCHES = "Keep what was installed out of patches.";

/** A variable that names a folder for pnpm's or Yarn's packages, where the builder has a cache to lend. */
export const KEPT_STORE = "KEPT_STORE";

/** From version 12 on, npm reads a shrinkwrap only under a lockfile's name. */
const underItsLock = (lockfile: string | undefined, command: string): string =>
  lockfile?.endsWith("npm-shrinkwrap.json")
    ? allOf(["cp npm-shrinkwrap.json package-lock.json", command, "rm package-lock.json"])
    : command;

async function npmSteps({ before, manager, asOf, tests }: Install, additions: Additions): Promise<Recipe["steps"]> {
  const { root, members } = before;
  const install = `npm install ${QUIET_AND_INERT} --before=${asOf}`;
  const steps: Recipe["steps"] = [];
  const inRoot = (command: string): string =>
    sparingUnusedGit(before, tests, inFolder(root.folder, underItsLock(manager.lockfile, command)));
  const add = (why: string, command: string): number => steps.push({ why, run: inRoot(command) });
  const needs = await filesForInstall(before, manager);
  if (manager.lockfile) {
    steps.push({ why: AS_LOCKED, run: inRoot(`npm ci ${QUIET_AND_INERT}`), ...(needs && { needs }) });
  } else if (members.length + Object.keys(dependenciesOf(root.manifest)).length > 0) {
    steps.push({ why: AS_OF_THE_DAY, run: inRoot(`${install} --no-save`), ...(needs && { needs }) });
  }

  // An install removes what an earlier one didn't save, so several are saved and the manifests put back.
  if (additions.some(({ folder }) => folder !== root.folder)) {
    const commands = additions.map(({ folder, specs }) => {
      const member = folder === root.folder ? "" : ` ${word(`--workspace=./${pathFrom(root.folder, folder)}`)}`;
      return `${install}${manager.lockfile ? "" : " --no-package-lock"}${member} -- ${words(specs)}`;
    });
    add(FOR_THE_FIX, allOf([...commands, RESTORE_WORKSPACE]));
  } else if (additions[0]) add(FOR_THE_FIX, `${install} --no-save -- ${words(additions[0].specs)}`);

  return steps.length > 0 ? [...steps, { why: OUT_OF_PATCHES, run: "echo node_modules >> .git/info/exclude" }] : [];
}

const pnpmAsOf = (asOf: string): string =>
  `--config.minimum-release-age=$(( ($(date +%s) - ${Date.parse(asOf) / 1000}) / 60 ))`;

/** Lets pnpm drop packages from its lockfile, and fails if it takes any other, which would be of today's date. */
const fromWithinLockfile = (frozenInstall: string): string =>
  allOf([
    'grep -o "integrity: [^,}]*" pnpm-lock.yaml | cat > "$STORE.locked"',
    frozenInstall.replace("--frozen-lockfile", "--no-frozen-lockfile"),
    '! grep -o "integrity: [^,}]*" pnpm-lock.yaml | grep -vxF -f "$STORE.locked"',
    'rm "$STORE.locked"',
  ]);

/** How pnpm or Yarn installs a project, and adds to one of its packages, with no install script run. */
function commandsOf({ before: { root }, manager, only, asOf }: Install): { install: string; add: string } {
  if (manager.kind === "yarn") {
    // Two installs at once would damage a cache that they share.
    const options = '--ignore-scripts --non-interactive --cache-folder "$STORE" --mutex "file:$STORE/.mutex"';
    const yarn = 'mkdir -p "$STORE" && yarn';
    return { install: `${yarn} install --frozen-lockfile ${options}`, add: `${yarn} add -W ${options}` };
  }
  if (manager.kind === "berry") {
    const yarn = 'YARN_GLOBAL_FOLDER="$STORE" YARN_ENABLE_GLOBAL_CACHE=true YARN_ENABLE_SCRIPTS=false yarn';
    const skipBuild = manager.version.startsWith("2") ? "" : " --mode=skip-build";
    // Not --immutable: a lockfile can differ by linker, and it is put back afterwards.
    return { install: `${yarn} install --no-immutable${skipBuild}`, add: `${yarn} add${skipBuild}` };
  }
  const options = '--ignore-scripts --store-dir "$STORE"';
  const byDate = pnpmAsOf(asOf);
  const folders = only?.map(({ folder }) => `--filter={./${pathFrom(root.folder, folder)}}...`);
  const filters = folders ? ` ${words(["--filter=.", ...folders])}` : "";
  return {
    install: `pnpm install ${manager.lockfile ? "--frozen-lockfile" : `--no-lockfile ${byDate}`} ${options}${filters}`,
    add: `pnpm add --ignore-workspace-root-check ${manager.lockfile ? "" : `--no-lockfile ${byDate} `}${options}`,
  };
}

/** A repository is installed as its own developers would, plus any package that the fix adds or moves. */
export async function installSteps(plan: Install): Promise<Recipe["steps"]> {
  const { before, after, manager, only, asOf, tests } = plan;
  const isNeeded = (folder: string): boolean => !only || [before.root, ...only].some((each) => each.folder === folder);
  const additions = (await dependenciesOfFix(before, after, manager)).filter(({ folder }) => isNeeded(folder));
  if (manager.kind === "npm") return npmSteps(plan, additions);

  const { install, add } = commandsOf(plan);
  // pnpm adds a package only from a store at the path that it installed from, so a kept one is linked there.
  const store = ['STORE="$PWD/../env/store"', `{ [ -z "$${KEPT_STORE}" ] || ln -sfn "$${KEPT_STORE}" "$STORE"; }`];
  const withManager = (commands: readonly string[]): string =>
    allOf([...activate(manager), ...store, ...commands, 'rm -rf "$STORE"']);
  const locked = withManager([inFolder(before.root.folder, install)]);
  // Yarn takes a lockfile that holds more than the manifests ask for, and pnpm does not.
  const withFewer =
    manager.kind === "pnpm" && manager.lockfile
      ? withManager([inFolder(before.root.folder, fromWithinLockfile(install))])
      : locked;
  const adds = additions.map(({ folder, specs }) => inFolder(folder, `${add} -- ${words(specs)}`));
  const needs = await filesForInstall(before, manager);
  const exclude = "printf '%s\\n' node_modules '**/.yarn/install-state.gz' >> .git/info/exclude";
  return [
    {
      why: "The project's package manager, at a version of the day.",
      run: installPackageManager(manager, asOf),
      needs: [],
    },
    {
      why: manager.lockfile ? AS_LOCKED : AS_OF_THE_DAY,
      run: sparingUnusedGit(before, tests, locked, withFewer),
      ...(needs && { needs }),
    },
    ...(adds.length > 0 ? [{ why: FOR_THE_FIX, run: sparingUnusedGit(before, tests, withManager(adds)) }] : []),
    { why: OUT_OF_PATCHES, run: allOf([RESTORE_WORKSPACE, exclude]) },
  ];
}
