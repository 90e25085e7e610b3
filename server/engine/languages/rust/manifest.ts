import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { CouldNotRun, messageOf } from "../../base/errors";
import { firstLine } from "../../base/text";
import { foldersUpFrom, isWithin, type Tree } from "../tree";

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
export type CargoManifest = z.infer<typeof manifestSchema>;

const lockSchema = z.object({
  package: z.array(z.object({ name: z.string(), version: z.string(), source: text, checksum: text })).catch([]),
});
export type LockedCrate = z.infer<typeof lockSchema>["package"][number];

async function readToml<Value>(tree: Tree, path: string, schema: z.ZodType<Value>): Promise<Value> {
  try {
    return schema.parse(parseToml((await tree.read(path)) ?? ""));
  } catch (error) {
    throw new CouldNotRun("unsupported", `The project's ${path} can't be read: ${firstLine(messageOf(error))}`);
  }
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
