import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { groupBy } from "../../base";
import { foldersUpFrom, type Tree } from "../tree";
import type { Project } from "./manifest";
import { normalisedName } from "./metadata";

const name = z.string().transform(normalisedName);
// An edge is a name, or "name/extra" for what one of its extras adds.
const edges = z
  .array(z.object({ name, extra: z.array(name).default([]) }))
  .transform((all) => all.flatMap((edge) => [edge.name, ...edge.extra.map((extra) => `${edge.name}/${extra}`)]));
const edgesByName = z.record(z.string(), edges).catch({});

// uv and Poetry list their packages in nearly the same way.
const packageSchema = z.object({
  name,
  version: z.string().optional(),
  source: z.record(z.string(), z.unknown()).catch({}),
  dependencies: z
    .union([edges, z.record(z.string(), z.unknown()).transform((table) => Object.keys(table).map(normalisedName))])
    .catch([]),
  "optional-dependencies": edgesByName,
  "dev-dependencies": edgesByName,
});
type LockedPackage = z.infer<typeof packageSchema>;

const conflictSchema = z.array(z.object({ extra: z.string().optional(), group: z.string().optional() }));
const lockSchema = z.object({
  package: z.array(packageSchema),
  manifest: z.object({ members: z.array(name) }).catch({ members: [] }),
  conflicts: z.array(conflictSchema).catch([]),
});

export interface Lockfile {
  tool: "uv" | "poetry";
  path: string;
  folder: string;
  packages: LockedPackage[];
  /** Of a uv workspace. A lone project lists none. */
  members: string[];
  /** Sets of extras and groups of which only one can be installed. */
  conflicts: z.infer<typeof conflictSchema>[];
}

async function readLockfile(tree: Tree, folder: string, tool: Lockfile["tool"]): Promise<Lockfile | undefined> {
  const path = posix.join(folder, `${tool}.lock`);
  if (!tree.paths.has(path) || !tree.paths.has(posix.join(folder, "pyproject.toml"))) return undefined;
  const text = (await tree.read(path)) ?? "";
  try {
    const lock = lockSchema.parse(parseToml(text));
    return { tool, path, folder, packages: lock.package, members: lock.manifest.members, conflicts: lock.conflicts };
  } catch {
    // The date still gives an environment.
    return undefined;
  }
}

/** The entry of the project that uv locked, or of a member of its workspace. One that is only required by path has none. */
export const memberOf = (lock: Lockfile, project: Project): LockedPackage | undefined =>
  lock.packages.find(
    ({ name }) => name === project.name && (project.folder === lock.folder || lock.members.includes(name)),
  );

/** The project's own lockfile, or that of the uv workspace that it belongs to. */
export async function lockfileOf(tree: Tree, project: Project): Promise<Lockfile | undefined> {
  for (const folder of foldersUpFrom(project.folder)) {
    const lock = await readLockfile(tree, folder, "uv");
    if (lock && (memberOf(lock, project) || (folder === project.folder && project.isWorkspace))) return lock;
    const poetry = folder === project.folder && (await readLockfile(tree, folder, "poetry"));
    if (poetry) return poetry;
  }
  return undefined;
}

/** These names and all that the lockfile says they depend on. */
export function withDependencies(lock: Lockfile | undefined, names: readonly string[]): Set<string> {
  const reached = new Set(names);
  const byName = groupBy(lock?.packages ?? [], ({ name }) => name);
  for (const each of reached) {
    const [wanted = "", extra] = each.split("/");
    for (const entry of byName.get(wanted) ?? []) {
      const added = Object.entries(entry["optional-dependencies"]).find(([key]) => key === extra)?.[1] ?? [];
      for (const dependency of [...entry.dependencies, ...added]) reached.add(dependency);
    }
  }
  return reached;
}

/** Undefined where the version depends on the platform, or the package isn't an index's. */
export function lockedVersion(lock: Lockfile | undefined, name: string): string | undefined {
  const [entry, other] = lock?.packages.filter((each) => each.name === name) ?? [];
  const isIndexed = entry && (lock?.tool === "uv" ? entry.source.registry : !entry.source.type);
  return isIndexed && !other ? entry.version : undefined;
}

const ownPackageSchema = z.looseObject({
  source: z.union([z.object({ editable: z.string() }), z.object({ virtual: z.string() })]),
});
const uvLockSchema = z.looseObject({ package: z.array(z.unknown()) });
const pyprojectSchema = z.object({
  project: z.object({ name: z.unknown() }).optional(),
  tool: z.object({ uv: z.unknown().optional() }).optional(),
});

/** A frozen export takes all from the lockfile, and leaves out the project's own packages, whose versions often change. */
export function installedFrom(name: string, text: string): unknown {
  if (name === "pyproject.toml") return pyprojectSchema.parse(parseToml(text));
  if (name !== "uv.lock") return undefined;
  const lock = uvLockSchema.parse(parseToml(text));
  const packages = lock.package.map((entry) => {
    const own = ownPackageSchema.safeParse(entry).data;
    return own ? { ...own, version: null, metadata: null } : entry;
  });
  return { ...lock, package: packages };
}
