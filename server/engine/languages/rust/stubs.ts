import { posix } from "node:path";
import { words } from "../../base/shell";
import type { Tree } from "../tree";
import { type CargoManifest, readManifest } from "./manifest";

const TARGET_FOLDERS = { bin: "src/bin", test: "tests", bench: "benches", example: "examples" } as const;

function programsOf(manifest: CargoManifest): string[] {
  const declared = (["bin", "test", "bench", "example"] as const).flatMap((kind) =>
    manifest[kind].flatMap(({ name, path }) => {
      const stem = `${TARGET_FOLDERS[kind]}/${name}`;
      return path ?? [`${stem}.rs`, `${stem}/main.rs`];
    }),
  );
  return ["src/main.rs", manifest.package?.build ?? "build.rs", ...declared];
}

/** Commands that give each package empty sources, so that cargo can build the dependencies from the manifests alone. */
export async function stubSources(tree: Tree, manifestPaths: readonly string[]): Promise<string[]> {
  const libraries: string[] = [];
  const programs: string[] = [];
  for (const folder of manifestPaths.map((path) => posix.dirname(path))) {
    // A template or a fixture may not be TOML, and then no package depends on it.
    const manifest = await readManifest(tree, folder).catch(() => undefined);
    if (!manifest?.package) continue;
    const committed = (paths: string[]): string[] =>
      paths.map((path) => posix.join(folder, path)).filter((path) => tree.paths.has(path));
    libraries.push(...committed([manifest.lib?.path ?? "src/lib.rs"]));
    programs.push(...committed(programsOf(manifest)));
  }
  const write = (paths: string[], line: string): string[] =>
    paths.length > 0
      ? [`for file in ${words(paths)}; do mkdir -p "$(dirname "./$file")" && echo ${line} >"./$file"; done`]
      : [];
  return [...write(libraries, "'//! Empty.'"), ...write(programs, "'fn main() {}'")];
}
