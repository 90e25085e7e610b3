import { posix } from "node:path";
import { resolve } from "resolve.exports";
import { orElse } from "../base";
import type { PackageJson } from "../languages/javascript/project";
import { importsOf } from "../languages/test-paths";

/** A fixed author and date make a release's commit the same on every machine, and in an exported build. */
export const RELEASE_COMMIT_IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Bugsmith"],
    [`GIT_${role}_EMAIL`, "bugsmith@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);

/** What git ignores in every workspace. */
export const WORKSPACE_EXCLUDES = ["*.egg-info", "__pycache__"];

export const isSha256Commit = (commit: string): boolean => commit.length === 64;

/** What `git init` needs to be told to make a repository that can hold this commit. */
export const formatFlagsFor = (commit: string): string[] => (isSha256Commit(commit) ? ["--object-format=sha256"] : []);

export function usesImportSyntax(script: string): boolean {
  return /^import\s*[\w{*"']/m.test(script);
}

function entryFor(manifest: PackageJson, specifier: string, asModule: boolean): string | undefined {
  if (!manifest.exports) {
    const main = typeof manifest.main === "string" ? manifest.main : "index.js";
    return specifier === manifest.name ? main : specifier.slice(manifest.name.length + 1);
  }
  // The package doesn't export it. Running the test will say so.
  return orElse(() => (resolve(manifest, specifier, { require: !asModule }) || [])[0], undefined);
}

function commonFolder(paths: readonly string[]): string {
  const [first = [], ...others] = paths.map((path) => posix.dirname(posix.normalize(path)).split("/"));
  const differs = first.findIndex((part, index) => others.some((other) => other[index] !== part));
  return (differs < 0 ? first : first.slice(0, differs)).join("/");
}

/** A package often ships ESM and CommonJS twins, and a solver who repairs the wrong one fails unfairly. */
export function describePackageWorkspace(manifest: PackageJson, version: string, testSources: string[]): string {
  const asModule = testSources.some(usesImportSyntax);
  const entries = testSources
    .flatMap(importsOf)
    .filter((specifier) => specifier === manifest.name || specifier.startsWith(`${manifest.name}/`))
    .flatMap((specifier) => entryFor(manifest, specifier, asModule) ?? []);

  const how = asModule ? "with `import`" : "with `require`";
  const pattern = entries[0] && posix.join(commonFolder(entries), `**/*${posix.extname(entries[0]) || ".js"}`);
  const which = pattern ? `, so they run the files \`${pattern}\`. Make the fix there` : "";
  return (
    `The workspace is the published package \`${manifest.name}@${version}\`, unpacked. ` +
    `The tests load it ${how}${which}. Nothing is rebuilt.`
  );
}
