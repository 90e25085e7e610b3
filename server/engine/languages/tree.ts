import { posix } from "node:path";
import { parse as parseYaml } from "yaml";
import { CouldNotRun, firstLine, messageOf, orElse } from "../base";

/** A repository's files at one commit. A folder is a path with no last slash, and the top one is ".". */
export interface Tree {
  paths: ReadonlySet<string>;
  read(path: string): Promise<string | undefined>;
}

export interface Trees {
  before: Tree;
  after: Tree;
}

const ENDINGS = ["", ".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".json"];

/** The folder and each one above it, nearest first. */
export function foldersUpFrom(folder: string): string[] {
  const parent = posix.dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpFrom(parent)];
}

/** The nearest file with one of these names, in the folder or above it. */
export const nearestFile = ({ paths }: Tree, folder: string, ...names: string[]): string | undefined =>
  foldersUpFrom(folder)
    .flatMap((each) => names.map((name) => posix.join(each, name)))
    .find((path) => paths.has(path));

export const isWithin = (path: string, folder: string): boolean =>
  folder === "." || path === folder || path.startsWith(`${folder}/`);

export const pathFrom = (folder: string, path: string): string => posix.relative(`/${folder}`, `/${path}`) || ".";

/** The committed file that an import of this path loads. TypeScript imports `a.ts` as `a.js`. */
export function resolveModule({ paths }: Tree, path: string): string | undefined {
  const stems = [path, path.replace(/\.[cm]?jsx?$/, ""), posix.join(path, "index")];
  return stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending)).find((each) => paths.has(each));
}

/** Every scalar stays text, so that version 20.10 isn't 20.1. A file that can't be read says nothing. */
export async function readYaml(tree: Tree, path: string): Promise<unknown> {
  const text = await tree.read(path);
  // Pretty errors each quote their line, which takes quadratic time on a line that is full of them.
  const options = { schema: "failsafe", uniqueKeys: false, prettyErrors: false, logLevel: "error" } as const;
  return orElse(() => parseYaml(text ?? "", options), undefined);
}

/** Reads a manifest that a recipe can't be planned without. */
export async function orUnsupported<Value>(path: string, read: () => Value | Promise<Value>): Promise<Value> {
  try {
    return await read();
  } catch (error) {
    throw new CouldNotRun("unsupported", `The project's ${path} can't be read: ${firstLine(messageOf(error))}`);
  }
}

/** Each name in the workspace's top folder, and in any below it. */
export const anywhere = (names: readonly string[]): string[] => names.flatMap((name) => [name, `*/${name}`]);
