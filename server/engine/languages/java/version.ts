import { elementsAt } from "../../base/xml";
import type { Pom } from "./pom";

/** The versions with long-term support, which keep their images, each with the day from which it was the usual one. */
const SUPPORTED = [
  { version: 8, usualFrom: "" },
  { version: 11, usualFrom: "2019-09" },
  { version: 17, usualFrom: "2022-09" },
  { version: 21, usualFrom: "2024-09" },
  { version: 25, usualFrom: "2026-09" },
] as const;
const NEWEST = Math.max(...SUPPORTED.map(({ version }) => version));
// The compiler has had `--release` since this one.
const KNOWS_RELEASE = 9;

const majorsOf = (versions: readonly string[]): number[] =>
  versions.flatMap((version) => /^(?:1\.)?(\d{1,2})(?!\d)/.exec(version.trim())?.[1] ?? []).map(Number);

function levelsOf({ lineage, expand }: Pom, setting: string): number[] {
  const plugins = lineage.flatMap((project) =>
    ["build/plugins/plugin", "build/pluginManagement/plugins/plugin"].flatMap((path) => elementsAt(project, path)),
  );
  const configured = plugins
    .filter((plugin) => elementsAt(plugin, "artifactId")[0]?.text.trim() === "maven-compiler-plugin")
    .flatMap((plugin) => elementsAt(plugin, `configuration/${setting}`));
  return majorsOf([...configured.map(({ text }) => text), `\${maven.compiler.${setting}}`].map(expand));
}

/** The oldest in CI that can compile the poms' level, else that level, else the day's. Rounded up to a supported one. */
export function javaVersion(poms: readonly Pom[], inWorkflows: readonly string[], asOf: string): string {
  const levels = poms.flatMap((pom) => [
    ...levelsOf(pom, "release").map((level) => Math.max(level, KNOWS_RELEASE)),
    ...["source", "target"].flatMap((setting) => levelsOf(pom, setting)),
    // Spring Boot's parent reads this one.
    ...majorsOf([pom.expand(`\${java.version}`)]),
  ]);
  const required = Math.max(0, ...levels);
  const tested = majorsOf(inWorkflows).filter((version) => version >= required);
  const usual = SUPPORTED.findLast(({ usualFrom }) => usualFrom <= asOf)?.version ?? NEWEST;
  const wanted = tested.length > 0 ? Math.min(...tested) : required || usual;
  return String(SUPPORTED.find(({ version }) => version >= wanted)?.version ?? NEWEST);
}
