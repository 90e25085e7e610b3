import { posix } from "node:path";
import { continued, word } from "../../base/shell";
import type { Recipe } from "../recipe";
import { nodeToolchain } from "./node-version";
import type { PackageJson } from "./package-json";
import { QUIET_AND_INERT } from "./package-manager";

function runtimeDependencies(manifest: PackageJson): Record<string, string> {
  const requiredPeers = Object.entries(manifest.peerDependencies).filter(
    ([name]) => !manifest.peerDependenciesMeta[name]?.optional,
  );
  return { ...Object.fromEntries(requiredPeers), ...manifest.dependencies };
}

/** A dependency may need the package itself, and npm would keep a fixed version of it in the image. */
export const holdAtBuggyVersion = (name: string, version: string): string =>
  `npm pkg set ${word(`overrides[${name}]=${version}`)}`;

/** A published package gets its runtime dependencies beside it, and is linked among them under its own name. */
export function nodePackageRecipe(
  source: {
    package: string;
    version: string;
    buggy: PackageJson;
    fixed: PackageJson;
    extras: readonly string[];
    fixChangesManifest?: boolean;
  },
  asOf: string,
): Recipe {
  const extras = source.extras.map((spec) => {
    const at = spec.lastIndexOf("@");
    return at > 0 ? [spec.slice(0, at), spec.slice(at + 1)] : [spec, "*"];
  });
  const dependencies: Record<string, string> = {
    ...runtimeDependencies(source.fixed),
    ...runtimeDependencies(source.buggy),
    ...(source.fixChangesManifest && runtimeDependencies(source.fixed)),
    ...Object.fromEntries(extras),
  };
  const optional = Object.entries(source.buggy.optionalDependencies).filter(([name]) => !(name in dependencies));
  const manifest = { dependencies, ...(optional.length > 0 && { optionalDependencies: Object.fromEntries(optional) }) };

  const link = `../env/node_modules/${source.package}`;
  const backToWorkspace = posix.relative(posix.dirname(`/env/node_modules/${source.package}`), "/testbed");
  return {
    toolchain: nodeToolchain({ engines: source.buggy.engines.node }, "node:test"),
    as_of: asOf,
    steps: [
      {
        why: "What the package needs at run time, as it was on the day of the fix.",
        run: continued([
          "mkdir ../env && cd ../env && printf '%s\\n'",
          ...JSON.stringify(manifest, null, 2).split("\n").map(word),
          "> package.json",
          ...(source.package in dependencies ? [] : [`&& ${holdAtBuggyVersion(source.package, source.version)}`]),
          `&& npm install ${QUIET_AND_INERT} --before=${asOf}`,
        ]),
      },
      {
        why: "Importing the package by name loads the workspace.",
        run: continued([
          `rm -rf ${word(link)} && mkdir -p ${word(posix.dirname(link))}`,
          `&& ln -s ${backToWorkspace} ${word(link)}`,
          "&& ln -s ../env/node_modules node_modules && echo node_modules >> .git/info/exclude",
        ]),
      },
    ],
    runner: "node:test",
    test_command: "node --test",
  };
}
