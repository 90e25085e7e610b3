import { z } from "zod";
import { pathFrom, readYaml } from "../tree";
import { dependenciesOf } from "./package-json";
import type { PackageManager } from "./package-manager";
import { type Project, packagesOf } from "./project";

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
export async function dependenciesOfFix(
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
