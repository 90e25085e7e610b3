import { posix } from "node:path";
import { z } from "zod";
import { CouldNotRun, describeIssues, messageOf } from "../../base/errors";
import { foldersUpFrom, isWithin, pathFrom, readYaml, type Tree } from "../tree";

const dependencies = z.record(z.string(), z.string()).default({});

const packageJsonSchema = z.looseObject({
  name: z.string().default(""),
  type: z.string().optional(),
  engines: z.object({ node: z.string().optional() }).catch({}),
  packageManager: z.string().optional().catch(undefined),
  volta: z.record(z.string(), z.string()).optional().catch(undefined),
  scripts: z.record(z.string(), z.string()).optional().catch(undefined),
  workspaces: z
    .union([z.array(z.string()), z.object({ packages: z.array(z.string()) }).transform(({ packages }) => packages)])
    .optional()
    .catch(undefined),
  dependencies,
  devDependencies: dependencies,
  optionalDependencies: dependencies,
  peerDependencies: dependencies,
  peerDependenciesMeta: z.record(z.string(), z.object({ optional: z.boolean().optional() })).default({}),
});
export type PackageJson = z.infer<typeof packageJsonSchema>;

/** What a checkout of the package installs. */
export function dependenciesOf(manifest: PackageJson): Record<string, string> {
  return { ...manifest.dependencies, ...manifest.optionalDependencies, ...manifest.devDependencies };
}

export function parsePackageJson(text = "{}"): PackageJson {
  try {
    return packageJsonSchema.parse(JSON.parse(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? describeIssues(error.issues) : messageOf(error);
    throw new CouldNotRun("unsupported", `The project's package.json can't be read: ${cause}`);
  }
}

export interface Package {
  folder: string;
  manifest: PackageJson;
}

/** What one install covers: a package, with its workspace's members if it has any. */
export interface Project {
  tree: Tree;
  root: Package;
  members: Package[];
}

// A glob becomes a regular expression, which many wildcards would make slow.
const MOST_WILDCARDS = 4;

const pnpmWorkspaceSchema = z.object({ packages: z.array(z.string()) });

async function readPackage(tree: Tree, folder: string): Promise<Package> {
  return { folder, manifest: parsePackageJson(await tree.read(posix.join(folder, "package.json"))) };
}

function matches(glob: string, folder: string): boolean {
  const parts = posix
    .join(glob, ".")
    .replace(/\/$/, "")
    .split(/(\*\*\/|\/\*\*$|\*\*|\*)/);
  const wildcards: Record<string, string> = { "**/": "(.*/)?", "/**": "(/.*)?", "**": ".*", "*": "[^/]*" };
  const pattern = parts.map((part, index) => (index % 2 ? wildcards[part] : part.replace(/\W/g, "\\$&")));
  return parts.length <= 2 * MOST_WILDCARDS + 1 && new RegExp(`^${pattern.join("")}$`).test(folder);
}

async function memberFolders(tree: Tree, { folder: root, manifest }: Package): Promise<string[]> {
  const pnpm = pnpmWorkspaceSchema.safeParse(await readYaml(tree, posix.join(root, "pnpm-workspace.yaml"))).data;
  const globs = pnpm?.packages ?? manifest.workspaces ?? [];
  const isMember = (folder: string): boolean =>
    globs.some((glob) => matches(glob, folder)) &&
    !globs.some((glob) => glob.startsWith("!") && matches(glob.slice(1), folder));
  return [...tree.paths]
    .filter((path) => posix.basename(path) === "package.json" && !path.includes("node_modules/"))
    .map((path) => posix.dirname(path))
    .filter((folder) => folder !== root && isWithin(folder, root) && isMember(pathFrom(root, folder)));
}

/** The nearest workspace that holds the test as a member's, else the nearest package that depends on anything. */
export async function findRoot(tree: Tree, testFile: string): Promise<string> {
  const folders = foldersUpFrom(posix.dirname(testFile)).filter((folder) =>
    ["package.json", "pnpm-workspace.yaml"].some((name) => tree.paths.has(posix.join(folder, name))),
  );
  const above = await Promise.all(folders.map((folder) => readPackage(tree, folder)));
  for (const each of above) {
    if ((await memberFolders(tree, each)).some((member) => isWithin(testFile, member))) return each.folder;
  }
  const nearest = above.find(({ manifest }) => Object.keys(dependenciesOf(manifest)).length > 0);
  return nearest?.folder ?? folders.at(-1) ?? ".";
}

export async function readProject(tree: Tree, rootFolder: string): Promise<Project> {
  const root = await readPackage(tree, rootFolder);
  const members: Package[] = [];
  for (const folder of await memberFolders(tree, root)) {
    // A template's manifest may not be JSON.
    const member = await readPackage(tree, folder).catch(() => undefined);
    if (member) members.push(member);
  }
  return { tree, root, members };
}

export const packagesOf = ({ root, members }: Project): Package[] => [root, ...members];

/** The packages whose folders hold this path, nearest first. The last is the root. */
export function packagesAbove({ root, members }: Project, path: string): Package[] {
  const holding = members.filter(({ folder }) => isWithin(path, folder));
  return [...holding.sort((a, b) => b.folder.length - a.folder.length), root];
}

/** These packages and the members that they depend on, each after its own dependencies. */
export function withDependencies({ members }: Project, packages: readonly Package[]): Package[] {
  const seen = new Set<Package>();
  const visit = (each: Package): Package[] => {
    if (seen.has(each)) return [];
    seen.add(each);
    const names = { ...each.manifest.peerDependencies, ...dependenciesOf(each.manifest) };
    return [...members.filter(({ manifest }) => Object.hasOwn(names, manifest.name)).flatMap(visit), each];
  };
  return packages.flatMap(visit);
}
