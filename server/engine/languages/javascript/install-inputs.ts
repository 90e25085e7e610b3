import { posix } from "node:path";
import { z } from "zod";
import { isWithin } from "../tree";
import type { PackageManager } from "./package-manager";
import { dependenciesOf, type Package, type Project, packagesOf } from "./project";

const SETTINGS = [".npmrc", "pnpm-workspace.yaml", ".yarnrc", ".yarnrc.yml"];
// A dependency that is copied from a folder, a hook, or packages that are committed.
const READS_CODE = /(?<![\w-])(file|portal|exec):\S|\binject(ed|[-W])|pnpmfile|offline-mirror/;
const IN_A_FOLDER = /^(\.{1,2}|~)?\//;
// They are named on one line of the Dockerfile, of which Docker reads 64 kB.
const MOST_CHARACTERS = 50_000;

const binSchema = z.union([
  z.string().transform((path) => [path]),
  z.record(z.string(), z.string()).transform(Object.values),
]);

/** A member's commands are linked only if their files are there. */
const binsOf = ({ folder, manifest }: Package): string[] =>
  (binSchema.safeParse(manifest.bin).data ?? []).map((path) => posix.join(folder, path));

/** The files that an install reads, or undefined where it may read the project's code too. */
export async function filesForInstall(project: Project, { lockfile }: PackageManager): Promise<string[] | undefined> {
  const { tree, root, members } = project;
  const inRoot = (name: string): string => posix.join(root.folder, name);
  // With no lockfile, a member's version decides whether it is linked or fetched.
  if (!lockfile && members.length > 0) return undefined;
  const manifests = [
    ...packagesOf(project).map(({ folder }) => posix.join(folder, "package.json")),
    ...SETTINGS.map(inRoot),
    ...(lockfile ? [lockfile] : []),
  ].filter((path) => tree.paths.has(path));
  const texts: string[] = [];
  for (const path of manifests) {
    const text = (await tree.read(path)) ?? "";
    const isManifest = posix.basename(path) === "package.json";
    texts.push(isManifest ? JSON.stringify(installedFrom("package.json", text)) : text);
  }
  const all = texts.join("\n");
  const linksOutside = linksIn(all).some((folder) => !members.some((each) => each.folder === inRoot(folder)));
  const ranges = packagesOf(project).flatMap(({ manifest }) => Object.values(dependenciesOf(manifest)));
  if (ranges.some((range) => IN_A_FOLDER.test(range))) return undefined;
  if (READS_CODE.test(all) || linksOutside || tree.paths.has(inRoot(".pnpmfile.cjs"))) return undefined;

  const isPatch = (path: string): boolean => path.endsWith(".patch") && all.includes(posix.basename(path));
  const files = [
    ...manifests,
    ...members.flatMap(binsOf).filter((path) => tree.paths.has(path)),
    ...[...tree.paths].filter((path) => isPatch(path) || isWithin(path, inRoot(".yarn"))),
  ];
  return files.join("   ").length <= MOST_CHARACTERS ? [...new Set(files)] : undefined;
}

/** The folders that npm's lockfile links to. npm reads the manifest of each. */
const linksIn = (text: string): string[] =>
  Array.from(text.matchAll(/"resolved": ?"([^"]{1,500})",\s{0,50}"link": ?true/g), ([, folder = ""]) => folder);

// No script runs in an install, and the lockfile says which members are linked, whatever their versions.
const NOT_READ = new Set([
  ...["version", "scripts", "exports", "imports", "main", "module", "browser", "types", "typesVersions", "files"],
  ...["description", "keywords", "sideEffects"],
]);
const withoutUnread = (manifest: object): object =>
  Object.fromEntries(Object.entries(manifest).filter(([field]) => !NOT_READ.has(field)));

const npmLockSchema = z.looseObject({ packages: z.record(z.string(), z.looseObject({})) });

/** What is left of a manifest, or of npm's lockfile, without the fields that a release or a new export changes. */
export function installedFrom(name: string, text: string): unknown {
  if (name === "package.json") return withoutUnread(JSON.parse(text));
  if (name !== "package-lock.json") return undefined;
  const lock = npmLockSchema.safeParse(JSON.parse(text)).data;
  if (!lock) return undefined;
  const packages = Object.entries(lock.packages).map(([folder, entry]) => [
    folder,
    folder.includes("node_modules/") ? entry : withoutUnread(entry),
  ]);
  return { ...withoutUnread(lock), packages };
}
