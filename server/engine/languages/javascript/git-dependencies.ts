import { posix } from "node:path";
import { allOf, word, words } from "../../base/shell";
import type { TestedFix } from "../recipe";
import { importsOf } from "../test-paths";
import { isWithin } from "../tree";
import { orWithoutGit } from "../unused-git";
import { type Project, packagesOf } from "./project";

const IN_GIT = /^(git(\+\w+)?:|git@|github:|gitlab:|bitbucket:|https:\/\/github\.com\/|\w[\w.-]*\/[\w.-]+(#|$))/;

const DELETE_FROM_MANIFEST = [
  "const [path, ...names] = process.argv.slice(1), manifest = require(path)",
  "for (const name of names) delete manifest.devDependencies[name]",
  'require("fs").writeFileSync(path, JSON.stringify(manifest))',
].join("; ");

/**
 * An install that, if it fails, is tried again without the development dependencies from git that the tests don't import.
 * It may run before the workspace is a repository, so the manifests are put back from copies.
 */
export function sparingUnusedGit(
  project: Project,
  tests: TestedFix["tests"],
  install: string,
  again = install,
): string {
  const imports = Object.values(tests).flatMap(importsOf);
  const unused = packagesOf(project).flatMap(({ folder, manifest }) => {
    const names = Object.entries(manifest.devDependencies)
      .filter(([name, range]) => IN_GIT.test(range) && !imports.some((each) => isWithin(each, name)))
      .map(([name]) => name);
    return names.length > 0 ? { path: `./${posix.join(folder, "package.json")}`, names } : [];
  });
  if (unused.length === 0) return install;
  const without = allOf([
    `tar -c -f ../manifests.tar ${words(unused.map(({ path }) => path))}`,
    ...unused.map(({ path, names }) => `node -e ${word(DELETE_FROM_MANIFEST)} ${words([path, ...names])}`),
    `( ${again} )`,
    "tar -x -f ../manifests.tar",
    "rm ../manifests.tar",
  ]);
  return orWithoutGit([...new Set(unused.flatMap(({ names }) => names))], install, without);
}
