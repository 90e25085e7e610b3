import { posix } from "node:path";
import semver from "semver";
import { CouldNotRun } from "../errors";
import { continued, word, words } from "../shell";
import { importsOf } from "../test-paths";
import { type PackageJson, parsePackageJson } from "./package-json";
import type { Manifests, Recipe, Toolchain } from "./recipe";

export const NODE_MANIFESTS = /^(package\.json|package-lock\.json|npm-shrinkwrap\.json)$/;

const NODE_MAJORS = [20, 22, 24];
const QUIET_AND_INERT = "--ignore-scripts --no-audit --no-fund";

function toolchainFor(manifest: PackageJson): Toolchain {
  const range = manifest.engines.node ?? "*";
  const major = NODE_MAJORS.find((each) => semver.validRange(range) && semver.intersects(`${each}.x`, range));
  return { language: "node", version: String(major ?? NODE_MAJORS[0]) };
}

export function requireNodeTest(testSources: readonly string[]): void {
  const imports = testSources.flatMap(importsOf);
  const usesGlobals = (source: string): boolean =>
    /(^|; ?)(describe|it|test)\(/m.test(source) &&
    !/\b(import|const|let|var)\b[^;()=]{0,200}\b(describe|it|test)\b/.test(source);
  const other =
    ["vitest", "@jest/globals", "mocha", "ava"].find((runner) => imports.includes(runner)) ??
    (testSources.some(usesGlobals) ? "the globals of Jest or Mocha" : undefined);
  if (other && !imports.includes("node:test")) {
    throw new CouldNotRun("unsupported", `The tests use ${other}, and Node tests run only with node:test.`);
  }
}

/** A repository is installed as its own developers would, plus any package that the fix adds or moves. */
export function nodeRepositoryRecipe(before: Manifests, after: Manifests, asOf: string): Recipe {
  const manifest = parsePackageJson(before["package.json"]);
  const allOf = (each: PackageJson): Record<string, string> => ({
    ...each.dependencies,
    ...each.optionalDependencies,
    ...each.devDependencies,
  });
  const known = allOf(manifest);
  const needed = allOf(parsePackageJson(after["package.json"]));
  const added = Object.entries(needed).filter(([name, range]) => known[name] !== range);
  const install = `npm install ${QUIET_AND_INERT} --before=${asOf} --no-save`;

  const steps: Recipe["steps"] = [];
  if (before["package-lock.json"] ?? before["npm-shrinkwrap.json"]) {
    steps.push({ why: "Dependencies, as the lockfile pins them.", run: `npm ci ${QUIET_AND_INERT}` });
  } else if (Object.keys(known).length > 0) {
    steps.push({ why: "Dependencies, as they were on the day of the fix.", run: install });
  }
  if (added.length > 0) {
    const specs = added.map(([name, range]) => `${name}@${range}`);
    steps.push({
      why: "One build serves before and after, so it has these too.",
      run: `${install} -- ${words(specs)}`,
    });
  }
  if (steps.length > 0) {
    steps.push({ why: "Keep what was installed out of patches.", run: "echo node_modules >> .git/info/exclude" });
  }

  return {
    toolchain: toolchainFor(manifest),
    as_of: asOf,
    steps,
    runner: "node:test",
    test_command: "tsx" in needed ? "node --import tsx --test" : "node --test",
  };
}

function runtimeDependencies(manifest: PackageJson): Record<string, string> {
  const requiredPeers = Object.entries(manifest.peerDependencies).filter(
    ([name]) => !manifest.peerDependenciesMeta[name]?.optional,
  );
  return { ...Object.fromEntries(requiredPeers), ...manifest.dependencies };
}

/** A published package gets its runtime dependencies beside it, and is linked among them under its own name. */
export function nodePackageRecipe(
  source: {
    package: string;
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
    toolchain: toolchainFor(source.buggy),
    as_of: asOf,
    steps: [
      {
        why: "What the package needs at run time, as it was on the day of the fix.",
        run: continued([
          "mkdir ../env && cd ../env && printf '%s\\n'",
          ...JSON.stringify(manifest, null, 2).split("\n").map(word),
          "> package.json",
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
