import { posix } from "node:path";
import { word } from "../../base/shell";
import type { CargoManifest } from "./manifest";

const valuesOf = (command: string, option: RegExp): string[] =>
  [...command.matchAll(option)].flatMap(([, list = ""]) => list.match(/[\w/-]+/g) ?? []);

const PACKAGES = /\s(?:-p|--package)[= ]([\w-]+)/g;
const FEATURES = /\s(?:-F|--features)[= ]("[^"$]*"|'[^'$]*'|[\w,/-]+)/g;

/** The options that turn on what CI tests a package with, and what these tests (by path in the package) ask for. */
export function featureOptions(
  manifest: CargoManifest,
  tests: Readonly<Record<string, string>>,
  ciCommands: readonly string[],
): string[] {
  const name = manifest.package?.name ?? "";
  const commands = ciCommands.filter((command) => {
    const packages = valuesOf(command, PACKAGES);
    return /\bcargo (\+\S+ )?(test|nextest|llvm-cov)\b/.test(command) && (!packages.length || packages.includes(name));
  });
  if (commands.some((command) => command.includes("--all-features"))) return ["--all-features"];

  const isTested = ({ name, path }: CargoManifest["test"][number]): boolean =>
    Object.keys(tests).some((test) =>
      path ? test === posix.normalize(path) : test === `tests/${name}.rs` || test.startsWith(`tests/${name}/`),
    );
  const conditions = Object.values(tests).flatMap((source) => source.match(/^[ \t]*#!?\[cfg\((?!.*not\().*/gm) ?? []);
  const asked = [
    ...commands.flatMap((command) => valuesOf(command, FEATURES)).map((each) => each.replace(`${name}/`, "")),
    ...manifest.test.filter(isTested).flatMap((target) => target["required-features"]),
    ...conditions.flatMap((condition) => valuesOf(condition, /feature ?= ?"([^"]+)"/g)),
  ];
  // An optional dependency is a feature too, unless one names it with `dep:`.
  const enabled = new Set(Object.values(manifest.features).flat());
  const implied = Object.entries(manifest.dependencies).filter(
    ([key, { optional }]) => optional && !enabled.has(`dep:${key}`),
  );
  const known = [...Object.keys(manifest.features), ...implied.map(([key]) => key)];
  const features = known.filter((each, index) => asked.includes(each) && known.indexOf(each) === index).sort();
  return features.length > 0 ? [word(`--features=${features.join(",")}`)] : [];
}
