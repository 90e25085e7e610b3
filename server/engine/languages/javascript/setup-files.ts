import { posix } from "node:path";
import { importsOf } from "../test-paths";
import { resolveModule, type Tree } from "../tree";
import type { Launch } from "./launch";
import type { Clues } from "./scripts";

// A config is code and none of it runs here, so paths are picked out of the text that follows these settings.
const SETUP_SETTING =
  /\b(?:setupFiles\w*|globalSetup|globalTeardown|testEnvironment|testRunner|preset|require|file)["']?(?:: ?|=)(\[[^\]]{0,2000}|.{0,300}(?:\n *- .{0,300})*)/g;
const MOST_CONFIGS = 20;

function setupNamedIn(tree: Tree, text: string, folders: readonly string[]): string[] {
  const values = Array.from(text.matchAll(SETUP_SETTING), ([, value = ""]) => value.replaceAll("<rootDir>", "."));
  // What follows a value on its line may be another setting, which names source.
  const paths = values.flatMap((value) => value.split(/,\s*["']?\w+["']?:/)[0]?.match(/[\w@./-]+/g) ?? []);
  return paths
    .filter((path) => /[./]/.test(path) && /\w/.test(path))
    .flatMap((path) => folders.flatMap((folder) => resolveModule(tree, posix.join(folder, path)) ?? []));
}

/** The runner's config, the configs that it builds on, and the setup files that any of them names. */
export async function setupFilesOf(
  { project: { tree }, runners }: Clues,
  { folder, options, config }: Launch,
): Promise<string[]> {
  const marks = ["vite", ...runners.map(({ name }) => name)];
  const isConfig = (specifier: string): boolean =>
    specifier.startsWith(".") && marks.some((mark) => specifier.includes(mark));
  const fallback = resolveModule(tree, posix.join(folder, "vite.config"));
  const configs = new Set([config ?? fallback ?? []].flat().filter((path) => tree.paths.has(path)));
  const setup = options.flatMap((option) => setupNamedIn(tree, option, [folder]));
  for (const path of configs) {
    const text = (await tree.read(path)) ?? "";
    setup.push(...setupNamedIn(tree, text, [posix.dirname(path), folder]));
    for (const specifier of importsOf(text).filter(isConfig)) {
      const base = resolveModule(tree, posix.join(posix.dirname(path), specifier));
      if (base && configs.size < MOST_CONFIGS) configs.add(base);
    }
  }
  return [...new Set([...configs, ...setup])];
}
