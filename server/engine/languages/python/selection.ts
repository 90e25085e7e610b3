import { posix } from "node:path";
import { isWithin, type Tree } from "../tree";
import type { CiInstalls } from "./ci-commands";
import { type Lockfile, memberOf, withDependencies } from "./lockfile";
import { type Project, readProject } from "./manifest";
import { extrasIn, nameIn, normalisedName, type RequirementsFile, readRequirementsFile } from "./metadata";
import { filesWithin, ownersOf, projectsOf, provides } from "./projects";

/** One of the repository's projects, and how much of it is installed. */
export interface Part {
  project: Project;
  extras: string[];
  groups: string[];
  /** A workspace's root may only lend its groups to a member's tests. */
  onlyGroups: boolean;
}

/** What the tests need of one commit. */
export interface Selection {
  parts: Part[];
  files: RequirementsFile[];
  /** The names of the repository's packages, none of which may come from an index. */
  ownNames: string[];
}

interface Demand {
  testFiles: readonly string[];
  /** The modules that the tests and their conftest.py files import. */
  imports: readonly string[];
  ci: CiInstalls;
}

export const TEST_GROUPS = ["test", "tests", "testing", "dev"];
const REQUIREMENTS_FILE =
  /^((dev|tests?)[-_]requirements|requirements([-_/](dev|tests?))?|requirements\/requirements[-_](dev|tests?)|tests?\/requirements)\.txt$/;
// Each brings gigabytes of GPU libraries, which no test in a sandbox can use.
export const GPU_STACK = /^(torch|torchvision|torchaudio|tensorflow|vllm|sentence-transformers|accelerate|nvidia-.*)$/;

export const requirementsOf = ({ project, extras, groups, onlyGroups }: Part): string[] => [
  ...(onlyGroups ? [] : project.dependencies),
  ...extras.flatMap((name) => project.extras.get(name) ?? []),
  ...groups.flatMap((name) => project.groups.get(name) ?? []),
];

/** The extras and groups that CI installs, that tests have by convention, or that these tests name or import. */
function partUnderTest(project: Project, { testFiles, imports, ci }: Demand, lock: Lockfile | undefined): Part {
  const imported = new Set(imports.map((module) => normalisedName(module.split(".")[0] ?? "")));
  const required = new Set([project.name, ...project.dependencies.map(nameIn)]);
  const pathWords = `-${testFiles.map((file) => normalisedName(file.replaceAll("/", "-"))).join("-")}-`;
  const isLight = (requirements: readonly string[]): boolean =>
    ![...withDependencies(lock, requirements.map(nameIn))].some((name) => GPU_STACK.test(name)) &&
    // An extra that gathers others adds nothing to "all of them", but for those that were left out.
    !requirements.some((each) => nameIn(each) === project.name);
  const choose = (lists: Map<string, string[]>, named: readonly string[], all: boolean): string[] => {
    const chosen = [...named, ...TEST_GROUPS].filter((name) => lists.has(name));
    const smallestFirst = [...lists].sort(([, a], [, b]) => a.length - b.length);
    for (const [name, requirements] of smallestFirst) {
      for (const each of chosen.flatMap((one) => lists.get(one) ?? [])) required.add(nameIn(each));
      const isImported = requirements.map(nameIn).some((each) => imported.has(each) && !required.has(each));
      if (isImported || pathWords.includes(`-${name}-`) || (all && isLight(requirements))) chosen.push(name);
    }
    return [...new Set(chosen)];
  };

  const groups = choose(project.groups, ci.groups, ci.allGroups);
  const extras = choose(project.extras, [...ci.extras, ...project.forHatch.extras], ci.allExtras);
  const conflicts = (lock?.conflicts ?? []).map((set) => set.map(({ extra, group }) => extra ?? group));
  const chosen = [...groups, ...extras];
  const isFirstOfItsKind = (name: string): boolean =>
    conflicts.every((set) => !set.includes(name) || chosen.find((each) => set.includes(each)) === name);
  // setup.py can't be read without running it, and uv only warns of an extra that doesn't exist.
  const guessed = project.isDynamic ? [...ci.extras, ...TEST_GROUPS] : [];
  return {
    project,
    extras: [...new Set([...extras.filter(isFirstOfItsKind), ...guessed])].sort(),
    groups: groups.filter(isFirstOfItsKind).sort(),
    onlyGroups: false,
  };
}

/** Adds each of the repository's packages that these requirements lead to, with the extras that are asked of it. */
function addSiblings(parts: Part[], requirements: readonly string[], projects: ReadonlyMap<string, Project>): void {
  const pending = new Set(requirements);
  for (const requirement of pending) {
    const project = projects.get(nameIn(requirement));
    if (!project) continue;
    const known = parts.find((each) => each.project.name === project.name);
    const part = known ?? { project, extras: [], groups: [], onlyGroups: false };
    if (!known) parts.push(part);
    part.onlyGroups = false;
    part.extras = [...new Set([...part.extras, ...extrasIn(requirement)])].sort();
    for (const each of requirementsOf(part)) pending.add(each);
  }
}

function requirementsPaths(tree: Tree, owners: readonly Project[], ci: CiInstalls, isLocked: boolean): string[] {
  if (isLocked) return ci.files;
  const usual = owners.flatMap(({ folder }) =>
    filesWithin(tree, folder)
      .filter((path) => REQUIREMENTS_FILE.test(path))
      .map((path) => posix.join(folder, path)),
  );
  return [...new Set(ci.files.length > 0 ? ci.files : usual)].sort();
}

/** The projects that hold the tests, and those of the same repository that they require or that the tests import. */
export async function select(tree: Tree, demand: Demand, lock: Lockfile | undefined): Promise<Selection> {
  const owners = await ownersOf(tree, demand.testFiles);
  const projects = await projectsOf(tree);
  for (const owner of owners) if (owner.name) projects.set(owner.name, owner);

  const parts = owners.map((owner) => partUnderTest(owner, demand, lock));
  if (lock && !owners.some(({ folder }) => folder === lock.folder)) {
    const root = partUnderTest(await readProject(tree, lock.folder), demand, lock);
    parts.push({ ...root, extras: [], onlyGroups: true });
  }
  const paths = requirementsPaths(tree, owners, demand.ci, lock !== undefined);
  const files = await Promise.all(paths.map((path) => readRequirementsFile(tree, path)));

  const isProvided = (module: string): boolean => owners.some((owner) => provides(tree, owner, module));
  const foreign = demand.imports.filter((module) => !isProvided(module));
  const wholeWorkspace = owners.some(({ isWorkspace, builds }) => isWorkspace && builds === "no");
  const direct = [...parts.flatMap(requirementsOf), ...files.flatMap(({ requirements }) => requirements)];
  const reached = withDependencies(lock, direct.map(nameIn));
  const isWanted = (name: string, project: Project): boolean =>
    reached.has(name) ||
    demand.ci.folders.includes(project.folder) ||
    foreign.some((module) => provides(tree, project, module)) ||
    ((demand.ci.allPackages || wholeWorkspace) &&
      (lock ? Boolean(memberOf(lock, project)) : owners.some(({ folder }) => isWithin(project.folder, folder))));
  const wanted = [...projects].flatMap(([name, project]) => (isWanted(name, project) ? name : []));
  addSiblings(parts, [...direct, ...wanted], projects);
  return { parts, files, ownNames: [...projects.keys()].sort() };
}
