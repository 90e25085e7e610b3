import { posix } from "node:path";
import { foldersUpFrom, isWithin, pathFrom, type Tree } from "../tree";
import { type Project, readProject } from "./manifest";

const MANIFEST = /(^|\/)(pyproject\.toml|setup\.py|setup\.cfg)$/;
// What lies in these folders may bear the name of a real package without being it.
const NOT_SHIPPED =
  /(^|\/)(\.[^/]+|[\w-]*(examples?|samples?|templates?|fixtures?)|tests?|testdata|docs?|node_modules)(\/|$)/;
const TEST_FOLDER = /(^|\/)([\w-]*[-_])?tests?(\/|$)/;
// A template's placeholder is none, and uv refuses a list that has one.
const VALID_NAME = /^[a-z\d]([a-z\d-]*[a-z\d])?$/;
const MOST_PROJECTS = 1000;

/** A package may have a module named setup.py, which builds nothing. */
const isPackage = ({ paths }: Tree, folder: string): boolean =>
  folder !== "." && paths.has(`${folder}/__init__.py`) && !paths.has(`${folder}/pyproject.toml`);

/** The nearest project above a test, else the nearest folder with requirements, else the top one. */
async function ownerOf(tree: Tree, testFile: string): Promise<Project> {
  const folders = foldersUpFrom(posix.dirname(testFile)).filter((folder) => !isPackage(tree, folder));
  for (const folder of folders) {
    const project = await readProject(tree, folder);
    if (project.name || project.builds !== "no" || project.isWorkspace || project.dependencies.length > 0) {
      return project;
    }
  }
  const withRequirements = folders.find(
    (folder) => !TEST_FOLDER.test(folder) && tree.paths.has(posix.join(folder, "requirements.txt")),
  );
  return readProject(tree, withRequirements ?? ".");
}

/** The projects that hold these tests, in the order of the tests. */
export async function ownersOf(tree: Tree, testFiles: readonly string[]): Promise<[Project, ...Project[]]> {
  const [firstTest = "", ...otherTests] = testFiles;
  const owners: [Project, ...Project[]] = [await ownerOf(tree, firstTest)];
  for (const file of otherTests) {
    const owner = await ownerOf(tree, file);
    if (!owners.some(({ folder }) => folder === owner.folder)) owners.push(owner);
  }
  return owners;
}

/** The repository's own packages by name. Of two with one name, the one nearer the top counts. */
export async function projectsOf(tree: Tree): Promise<Map<string, Project>> {
  const folders = new Set([...tree.paths].filter((path) => MANIFEST.test(path)).map((path) => posix.dirname(path)));
  const shipped = [...folders].filter((folder) => !NOT_SHIPPED.test(folder) && !isPackage(tree, folder));
  const projects = new Map<string, Project>();
  for (const folder of shipped.sort((a, b) => a.length - b.length).slice(0, MOST_PROJECTS)) {
    // A template's manifest may not be TOML.
    const project = await readProject(tree, folder).catch(() => undefined);
    if (project?.name && VALID_NAME.test(project.name) && !projects.has(project.name))
      projects.set(project.name, project);
  }
  return projects;
}

/** The modules that a source imports by their full names. */
export function modulesImportedBy(source: string): string[] {
  return Array.from(source.matchAll(/^[ \t]{0,40}(?:from|import) ([a-z][\w.]*)/gim), ([, module = ""]) => module);
}

/** Whether one of the project's files is this module. */
export function provides({ paths }: Tree, { folder }: Project, module: string): boolean {
  const path = module.replaceAll(".", "/");
  const places = [posix.join(folder, path), posix.join(folder, "src", path)];
  return !TEST_FOLDER.test(path) && places.some((each) => paths.has(`${each}.py`) || paths.has(`${each}/__init__.py`));
}

/** The files within a folder, by their paths from it. */
export const filesWithin = ({ paths }: Tree, folder: string): string[] =>
  [...paths].filter((path) => isWithin(path, folder)).map((path) => pathFrom(folder, path));
