import { posix } from "node:path";
import { stringify as toToml } from "smol-toml";
import { word, words } from "../../base/shell";
import { filesNamed, inScratch, launcher, writeLines } from "../compiled";
import type { Step } from "../recipe";
import { isWithin, type Tree, type Trees } from "../tree";
import { type Dependency, fromRegistry, readLock, readManifest } from "./manifest";

const SCRIPT_NAME = "lock-as-of.sh";

// `--publish-time` is unstable, which the variable allows. Cargo never picks a yanked version, so where all of the
// day's have been yanked since, a later one stands in as a patch. The next `cargo fetch` resolves only that crate anew.
const SCRIPT = String.raw`
env=$(cd "$(dirname "$0")" && pwd -P) date=$1 && shift
if ! "$env/cargo" generate-lockfile --help | grep -q publish-time; then
echo 'This cargo cannot resolve as of a date, so it takes the newest versions.'; exit
fi
for attempt in 1 2 3 4 5 6 7 8 9 10; do
said=$(RUSTC_BOOTSTRAP=1 "$env/cargo" generate-lockfile -Zunstable-options --publish-time "$date" "$@" 2>&1) && exit
crate=$(echo "$said" | sed -n -E 's/.*select a version for the requirement .([A-Za-z0-9_-]+) = .*/\1/p')
later=$(echo "$said" | sed -n -E 's/^ +version ([^ ]+) is unavailable$/\1/p' | head -n 1)
echo "$said" | grep -q 'is yanked$' && [ -n "$later" ] || break
echo "The versions of $crate from that day have been yanked, so a later one is used."
(cd / && "$env/cargo" info --quiet "$crate@$later" >/dev/null) || break
folder=$(echo "$env"/cargo-home/registry/src/*/"$crate-$later")
set -- "$@" --config "patch.crates-io.later$attempt.package='$crate'" --config "patch.crates-io.later$attempt.path='$folder'"
done
echo "$said"; exit 1`;

export const LOCK_SCRIPT: Step = {
  why: "A script that writes Cargo.lock with the versions of a given day.",
  run: writeLines(`../env/${SCRIPT_NAME}`, SCRIPT.trim().split("\n")),
  needs: [],
};

/** Writes the Cargo.lock of the workspace in this folder, from which it is run. */
export const lockAsOf = (asOf: string, folder = "."): string =>
  `sh ${posix.join(posix.dirname(launcher("cargo", folder)), SCRIPT_NAME)} ${asOf}`;

const CARGO = launcher("cargo");

const tomlLines = (value: object): string[] => toToml(value).split("\n").filter(Boolean);

/** A package that does nothing but depend on these. */
function packageNeeding(dependencies: readonly object[]): string {
  const manifest = {
    package: { name: "prefetch", version: "0.0.0" },
    lib: { path: "Cargo.toml" },
    workspace: {},
    dependencies: Object.fromEntries(dependencies.map((each, index) => [`dependency${index}`, each])),
  };
  return writeLines("Cargo.toml", tomlLines(manifest));
}

/** The names of the repository's own crates, whose releases may hold the fix. */
async function ownCrates(tree: Tree): Promise<Set<string>> {
  const names = new Set<string>();
  for (const path of filesNamed(tree, /^Cargo\.toml$/)) {
    const name = (await readManifest(tree, posix.dirname(path)).catch(() => undefined))?.package?.name;
    if (name) names.add(name);
  }
  return names;
}

async function newlyLocked({ before, after }: Trees, lock: string, own: ReadonlySet<string>): Promise<string[]> {
  const known = new Set((await readLock(before, lock)).map(({ checksum }) => checksum));
  const added = (await readLock(after, lock)).filter(
    ({ name, checksum }) => checksum && !known.has(checksum) && !own.has(name),
  );
  if (added.length === 0) return [];
  const exactly = added.map(({ name, version }) => ({
    package: name,
    version: `=${version}`,
    "default-features": false,
  }));
  // Cargo prefers the versions in a lockfile, even yanked ones, so what these depend on stays as the project has it.
  const oldVersions = `grep -E '^(\\[\\[package|(name|version|source|checksum) = ")' ${word(`./${lock}`)} >old.lock`;
  return [
    oldVersions,
    writeLines("new.lock", tomlLines({ package: added })),
    "cat old.lock new.lock >Cargo.lock",
    packageNeeding(exactly),
    `${CARGO} fetch`,
  ];
}

async function declaredIn(tree: Tree, root: string): Promise<Map<string, { package: string }>> {
  const workspace = await readManifest(tree, root);
  const declared = new Map<string, { package: string }>();
  for (const path of filesNamed(tree, /^Cargo\.toml$/).filter((each) => isWithin(each, root))) {
    const manifest = await readManifest(tree, posix.dirname(path)).catch(() => undefined);
    const tables = manifest
      ? [manifest.dependencies, manifest["dev-dependencies"], manifest["build-dependencies"]]
      : [];
    for (const [name, each] of tables.flatMap((table) => fromRegistry(table, workspace))) {
      const { version, features, "default-features": defaults } = each;
      const dependency = { package: each.package ?? name, version, features, "default-features": defaults };
      declared.set(JSON.stringify(dependency), dependency);
    }
  }
  return declared;
}

async function newlyDeclared(
  { before, after }: Trees,
  root: string,
  own: ReadonlySet<string>,
  asOf: string,
): Promise<string[]> {
  const known = await declaredIn(before, root);
  const added = [...(await declaredIn(after, root))]
    .filter(([key, each]) => !known.has(key) && !own.has(each.package))
    .map(([, each]) => each);
  return added.length > 0 ? [packageNeeding(added), lockAsOf(asOf), `${CARGO} fetch`] : [];
}

/** Downloads the crates that the fix adds to a workspace, without a line of the fix. */
export async function fetchAddedByFix(trees: Trees, root: string, asOf: string): Promise<Step[]> {
  const lock = posix.join(root, "Cargo.lock");
  const own = await ownCrates(trees.after);
  // A lockfile that the fix keeps up to date names all that it needs, even where that is nothing new.
  const old = await trees.before.read(lock);
  const ofFix = await trees.after.read(lock);
  const isRelocked = old !== undefined && ofFix !== undefined && old !== ofFix;
  const commands = isRelocked ? await newlyLocked(trees, lock, own) : await newlyDeclared(trees, root, own, asOf);
  const why = "One build serves before and after, so it has the crates that the fix asks for.";
  return commands.length > 0 ? [{ why, run: inScratch(isRelocked ? [lock] : [], commands) }] : [];
}

/** Commands that add the dev-dependencies that the fix adds for its tests, since a solver can't know of them. */
export async function addTestDependencies({ before, after }: Trees, root: string, folder: string): Promise<string[]> {
  const old = await readManifest(before, folder);
  const isNew = ([name]: [string, Dependency]): boolean =>
    !(name in old.dependencies || name in old["dev-dependencies"]);
  const added = fromRegistry((await readManifest(after, folder))["dev-dependencies"], await readManifest(after, root));
  return added.filter(isNew).map(([name, { package: crate, version, features, "default-features": defaults }]) => {
    const options = [
      ...(crate ? [`--rename=${name}`] : []),
      ...(features.length > 0 ? [`--features=${features.join(",")}`] : []),
      ...(defaults ? [] : ["--no-default-features"]),
    ];
    const rest = words([...options, "--", `${crate ?? name}@${version}`]);
    return `${launcher("cargo", folder)} add --offline --quiet --dev ${rest}`;
  });
}
