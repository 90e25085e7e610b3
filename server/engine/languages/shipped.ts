import { posix } from "node:path";
import { jsonIfAny } from "../base/json";
import type { Language } from "./recipe";
import { RUST_TEST } from "./rust/inline-tests";
import { foldersOf, isNamedAsTest, nameOf } from "./source-files";
import { importsOf, isTestPath, languageOf, mayBeShipped } from "./test-paths";
import { foldersUpFrom, isWithin, nearestFile, pathFrom, resolveModule, type Tree } from "./tree";

/** Code that serves the tests or the developers, though it isn't named as a test. */
const BESIDE_THE_PRODUCT = /test|mock|fixture|stories|bench|example|\.config\./i;
const MOST_READ = 200;

/** Whether the product's code, in the file's folder or one above it, passes this check. */
async function isUsed(path: string, tree: Tree, uses: (text: string, user: string) => boolean): Promise<boolean> {
  const folders = foldersUpFrom(posix.dirname(path));
  const distance = (user: string): number => folders.indexOf(posix.dirname(user));
  const users = [...tree.paths]
    .filter((user) => distance(user) >= 0 && languageOf(user) === languageOf(path))
    .filter((user) => !isTestPath(user) && !BESIDE_THE_PRODUCT.test(nameOf(user)))
    .sort((a, b) => distance(a) - distance(b));
  for (const user of users.slice(0, MOST_READ)) if (uses((await tree.read(user)) ?? "", user)) return true;
  return false;
}

const testFolderOf = (path: string): string | undefined =>
  foldersUpFrom(posix.dirname(path)).findLast((folder) => nameOf(folder) === "test");

const PYTHON_TESTS = /^[ \t]*((async )?def test|(import|from) (pytest|unittest)\b)|TestCase\b/m;

async function shipsPython(path: string, text: string, tree: Tree): Promise<boolean> {
  const testFolder = testFolderOf(path);
  const above = posix.dirname(testFolder ?? path);
  if (!nearestFile(tree, above, "__init__.py") && !foldersOf(path).includes("src")) return false;
  if (testFolder) return ![...tree.paths].some((each) => isWithin(each, testFolder) && isNamedAsTest(each));

  // pytest collects the other names unasked, and a class there may inherit all of its tests.
  const name = /^(tests?)\.py$/.exec(nameOf(path))?.[1];
  if (!name) return !PYTHON_TESTS.test(text) && !/^class Test/m.test(text);
  const imported = new RegExp(
    String.raw`^[ \t]*from (\.|[\w.]*\b${nameOf(above).replace(/\W/g, "_")}\.)${name} import `,
    "m",
  );
  return !PYTHON_TESTS.test(text) || isUsed(path, tree, (source) => imported.test(source));
}

/** Whether package.json offers this file, or what is built from it. */
async function isEntryPoint(path: string, tree: Tree): Promise<boolean> {
  const manifest = nearestFile(tree, posix.dirname(path), "package.json");
  if (!manifest) return false;
  const { exports, bin, main } = (jsonIfAny((await tree.read(manifest)) ?? "") ?? {}) as Record<string, unknown>;
  const stem = pathFrom(posix.dirname(manifest), path).replace(/^src\/|\.\w+$/g, "");
  return JSON.stringify([exports, bin, main]).includes(`/${stem}.`);
}

async function shipsJavascript(path: string, text: string, tree: Tree): Promise<boolean> {
  if (/^[ \t]*(it|test|describe)\(/m.test(text)) return false;
  const imports = (source: string, user: string): boolean =>
    importsOf(source).some(
      (specifier) =>
        specifier.startsWith(".") && resolveModule(tree, posix.join(posix.dirname(user), specifier)) === path,
    );
  return (await isEntryPoint(path, tree)) || isUsed(path, tree, imports);
}

function shipsGo(path: string, _text: string, tree: Tree): Promise<boolean> {
  const importEnding = `/${foldersOf(path).slice(-2).join("/")}"`;
  return isUsed(path, tree, (source) => source.includes(importEnding));
}

async function shipsRust(path: string, text: string, tree: Tree): Promise<boolean> {
  const declaration = `mod ${testFolderOf(path) ? "test" : posix.parse(path).name};`;
  // What stands between the item before it and the declaration holds its attributes.
  const declares = (source: string): boolean =>
    source.includes(declaration) && !/\btest\b/.test(source.split(declaration)[0]?.split(/[;}]/).at(-1) ?? "");
  return !RUST_TEST.test(text) && !text.includes("#![cfg(test)]") && isUsed(path, tree, declares);
}

const SHIPS: Record<Language, (path: string, text: string, tree: Tree) => Promise<boolean>> = {
  python: shipsPython,
  node: shipsJavascript,
  java: async () => true,
  go: shipsGo,
  rust: shipsRust,
};

/** Whether a file of this tree is the product's own code, though its name or folder is a test's. */
export async function isShipped(path: string, tree: Tree): Promise<boolean> {
  const language = languageOf(path);
  if (!language || !mayBeShipped(path)) return false;
  return SHIPS[language](path, (await tree.read(path)) ?? "", tree);
}
