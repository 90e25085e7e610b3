import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { word, words } from "../../base";
import { foldersUpFrom, isWithin, orUnsupported, type Tree } from "../tree";

const names = z.array(z.string()).catch([]);
const text = z.string().optional().catch(undefined);

const dependencySchema = z.preprocess(
  (value) => (typeof value === "string" ? { version: value } : value),
  z.object({
    version: text,
    package: text,
    path: text,
    git: text,
    features: names,
    "default-features": z.boolean().catch(true),
    optional: z.boolean().catch(false),
    workspace: z.boolean().catch(false),
  }),
);
export type Dependency = z.infer<typeof dependencySchema>;

const dependencies = z.record(z.string(), dependencySchema).catch({});
const targets = z.array(z.object({ name: text, path: text, "required-features": names })).catch([]);

const manifestSchema = z.object({
  package: z.object({ name: text, "rust-version": text, build: text }).optional(),
  workspace: z
    .object({ exclude: names, dependencies, package: z.object({ "rust-version": text }).optional() })
    .optional(),
  features: z.record(z.string(), z.unknown()).catch({}),
  dependencies,
  "dev-dependencies": dependencies,
  "build-dependencies": dependencies,
  lib: z.object({ path: text }).optional(),
  bin: targets,
  test: targets,
  bench: targets,
  example: targets,
});
type CargoManifest = z.infer<typeof manifestSchema>;

const lockSchema = z.object({
  package: z.array(z.object({ name: z.string(), version: z.string(), source: text, checksum: text })).catch([]),
});
type LockedCrate = z.infer<typeof lockSchema>["package"][number];

function readToml<Value>(tree: Tree, path: string, schema: z.ZodType<Value>): Promise<Value> {
  return orUnsupported(path, async () => schema.parse(parseToml((await tree.read(path)) ?? "")));
}

export const readManifest = (tree: Tree, folder: string): Promise<CargoManifest> =>
  readToml(tree, posix.join(folder, "Cargo.toml"), manifestSchema);

export const readLock = async (tree: Tree, path: string): Promise<LockedCrate[]> =>
  (await readToml(tree, path, lockSchema)).package;

/** The folder of the package's workspace, which holds its lockfile. A package on its own is its own. */
export async function workspaceOf(tree: Tree, folder: string): Promise<string> {
  for (const above of foldersUpFrom(folder)) {
    const { workspace } = await readManifest(tree, above);
    if (workspace && !workspace.exclude.some((each) => isWithin(folder, posix.join(above, each, ".")))) return above;
  }
  return folder;
}

/** One table's dependencies from a registry, with what they inherit from the workspace filled in. */
export function fromRegistry(table: Record<string, Dependency>, root: CargoManifest): [string, Dependency][] {
  return Object.entries(table).flatMap(([name, own]): [string, Dependency][] => {
    const inherited = own.workspace ? root.workspace?.dependencies[name] : undefined;
    const dependency = inherited ? { ...inherited, features: [...inherited.features, ...own.features] } : own;
    return dependency.version && !dependency.path && !dependency.git ? [[name, dependency]] : [];
  });
}

const valuesOf = (command: string, option: RegExp): string[] =>
  [...command.matchAll(option)].flatMap(([, list = ""]) => list.match(/[\w/-]+/g) ?? []);

const PACKAGES = /\s(?:-p|--package)[= ]([\w-]+)/g;
const FEATURES = /\s(?:-F|--features)[= ]("[^"$]*"|'[^'$]*'|[\w,/-]+)/g;

/** The options that turn on what CI tests a package with, and what these tests (by path in the package) ask for. */
export function featureOptions(
  manifest: CargoManifest,
  tests: Readonly<Record<string, string>>,
  ciCommands: readonly string[],
): string[] {
  const name = manifest.package?.name ?? "";
  const commands = ciCommands.filter((command) => {
    const packages = valuesOf(command, PACKAGES);
    return /\bcargo (\+\S+ )?(test|nextest|llvm-cov)\b/.test(command) && (!packages.length || packages.includes(name));
  });
  if (commands.some((command) => command.includes("--all-features"))) return ["--all-features"];

  const isTested = ({ name, path }: CargoManifest["test"][number]): boolean =>
    Object.keys(tests).some((test) =>
      path ? test === posix.normalize(path) : test === `tests/${name}.rs` || test.startsWith(`tests/${name}/`),
    );
  const conditions = Object.values(tests).flatMap((source) => source.match(/^[ \t]*#!?\[cfg\((?!.*not\().*/gm) ?? []);
  const asked = [
    ...commands.flatMap((command) => valuesOf(command, FEATURES)).map((each) => each.replace(`${name}/`, "")),
    ...manifest.test.filter(isTested).flatMap((target) => target["required-features"]),
    ...conditions.flatMap((condition) => valuesOf(condition, /feature ?= ?"([^"]+)"/g)),
  ];
  // An optional dependency is a feature too, unless one names it with `dep:`.
  const enabled = new Set(Object.values(manifest.features).flat());
  const implied = Object.entries(manifest.dependencies).filter(
    ([key, { optional }]) => optional && !enabled.has(`dep:${key}`),
  );
  const known = [...Object.keys(manifest.features), ...implied.map(([key]) => key)];
  const features = known.filter((each, index) => asked.includes(each) && known.indexOf(each) === index).sort();
  return features.length > 0 ? [word(`--features=${features.join(",")}`)] : [];
}

const TARGET_FOLDERS = { bin: "src/bin", test: "tests", bench: "benches", example: "examples" } as const;

function programsOf(manifest: CargoManifest): string[] {
  const declared = (["bin", "test", "bench", "example"] as const).flatMap((kind) =>
    manifest[kind].flatMap(({ name, path }) => {
      const stem = `${TARGET_FOLDERS[kind]}/${name}`;
      return path ?? [`${stem}.rs`, `${stem}/main.rs`];
    }),
  );
  return ["src/main.rs", manifest.package?.build ?? "build.rs", ...declared];
}

/** Commands that give each package empty sources, so that cargo can build the dependencies from the manifests alone. */
export async function stubSources(tree: Tree, manifestPaths: readonly string[]): Promise<string[]> {
  const libraries: string[] = [];
  const programs: string[] = [];
  for (const folder of manifestPaths.map((path) => posix.dirname(path))) {
    // A template or a fixture may not be TOML, and then no package depends on it.
    const manifest = await readManifest(tree, folder).catch(() => undefined);
    if (!manifest?.package) continue;
    const committed = (paths: string[]): string[] =>
      paths.map((path) => posix.join(folder, path)).filter((path) => tree.paths.has(path));
    libraries.push(...committed([manifest.lib?.path ?? "src/lib.rs"]));
    programs.push(...committed(programsOf(manifest)));
  }
  const write = (paths: string[], line: string): string[] =>
    paths.length > 0
      ? [`for file in ${words(paths)}; do mkdir -p "$(dirname "./$file")" && echo ${line} >"./$file"; done`]
      : [];
  return [...write(libraries, "'//! Empty.'"), ...write(programs, "'fn main() {}'")];
}
