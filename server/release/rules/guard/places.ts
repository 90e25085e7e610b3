import { posix } from "node:path";
import { word } from "../../../engine/base";
import type { Step, Tree } from "../../../engine/languages";
import { isTestPath, normalisedName, parsePackageJson, pathFrom, projectsOf } from "../../../engine/languages";

/** Where a file is now: where it was, or else the only file of its name. */
export function placeNow(path: string, paths: ReadonlySet<string>): string | undefined {
  if (paths.has(path)) return path;
  const namesakes = [...paths].filter((each) => posix.basename(each) === posix.basename(path));
  return namesakes.length === 1 ? namesakes[0] : undefined;
}

/** A test's id, once its file has moved. */
export function movedId(id: string, moves: ReadonlyMap<string, string>): string {
  const move = [...moves].find(([path]) => id.startsWith(path) && /^[ :]/.test(id.slice(path.length)));
  return move ? move[1] + id.slice(move[0].length) : id;
}

/** The folder that a published package is made from. */
export async function packageFolder(tree: Tree, registry: "npm" | "pypi", name: string): Promise<string | undefined> {
  if (registry === "pypi") return (await projectsOf(tree)).get(normalisedName(name))?.folder;
  const manifests = [...tree.paths].filter(
    (path) => posix.basename(path) === "package.json" && !path.includes("node_modules/") && !isTestPath(path),
  );
  for (const path of manifests.sort((a, b) => a.length - b.length)) {
    // A template's manifest may not be JSON.
    const manifest = await tree
      .read(path)
      .then(parsePackageJson)
      .catch(() => undefined);
    if (manifest?.name === name) return posix.dirname(path);
  }
  return undefined;
}

/** Without it, a test that imports the package by name might load a published copy, and pass whatever the commit does. */
export function linkPackage(name: string, folder: string, testFile: string): Step {
  const link = posix.join(posix.dirname(testFile), "node_modules", name);
  const parent = posix.dirname(link);
  return {
    why: "Importing the package by name loads this commit.",
    run: [
      `rm -rf ${word(`./${link}`)} && mkdir -p ${word(`./${parent}`)}`,
      `ln -s ${word(pathFrom(parent, folder))} ${word(`./${link}`)}`,
      "echo node_modules >> .git/info/exclude",
    ].join(" && "),
  };
}
