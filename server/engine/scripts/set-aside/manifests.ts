import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { elementsAt, textAt } from "../../base/xml";
import type { Language } from "../../languages/recipe";
import {
  JSON_WITH_COMMENTS,
  keySection,
  keySections,
  type Manifest,
  outline,
  type Section,
  surefireIn,
  TOML,
  textSection,
  xmlSection,
} from "../../languages/sections";
import { runnersOf } from "../../runners/list";

/** A patch may add a name to `imports`, but not give an existing one, or one under a pattern, another meaning. */
function withNewImports(patched: unknown, original: unknown): unknown {
  const patterns = Object.keys(original ?? {}).filter((name) => name.includes("*"));
  const isNew = (name: string): boolean => !patterns.some((each) => name.startsWith(each.slice(0, each.indexOf("*"))));
  const added = Object.entries(patched ?? {}).filter(([name]) => isNew(name));
  return added.length > 0 ? { ...Object.fromEntries(added), ...(original as object) } : original;
}

const TYPESCRIPT_OPTIONS = ["paths", "baseUrl", "plugins", "jsxImportSource"].map((name) => `compilerOptions.${name}`);
const TEST_PROPERTY = /^(maven\.test|surefire|junit|testng|test|skip|argLine|jvm|groups|excludedGroups|fork)/;

const MANIFESTS: Record<Language, Manifest[]> = {
  python: [],
  node: [
    [
      /^package\.json$/,
      [
        // A package that takes a library's name is imported in its place.
        ...keySections(JSON_WITH_COMMENTS, [], ["name", "babel", "postcss"]),
        keySection(JSON_WITH_COMMENTS, "imports", true, withNewImports),
      ],
    ],
    [/^[tj]sconfig.*\.json$/, keySections(JSON_WITH_COMMENTS, [], ["extends", "ts-node", ...TYPESCRIPT_OPTIONS])],
  ],
  java: [
    [
      /^pom\.xml$/,
      [
        xmlSection("Surefire", false, ["build", "profiles"], surefireIn),
        xmlSection("build", true, ["build"]),
        xmlSection("profiles", true, ["profiles"]),
        xmlSection(
          "parent",
          true,
          ["parent"],
          (parent) => ["artifactId", "relativePath"].map((at) => textAt(parent, at)),
          "^parent[.](artifactId|relativePath)[.]",
        ),
        xmlSection(
          "properties",
          false,
          ["properties"],
          (all) =>
            elementsAt(all, "*")
              .filter(({ name }) => TEST_PROPERTY.test(name) && !/version$/i.test(name))
              .map(outline),
          TEST_PROPERTY.source.replace("^", "^properties[.]"),
        ),
      ],
    ],
  ],
  rust: [
    [
      /^Cargo\.toml$/,
      keySections(
        TOML,
        ["test", "lib.harness", "lib.test", "package.autotests"],
        ["profile", "patch", "replace", "dev-dependencies"],
      ),
    ],
  ],
  go: [
    [
      /^go\.mod$/,
      [
        textSection(
          "replace",
          true,
          /^[ \t]*replace\b[ \t]*(?:\([\s\S]*?(?:^[ \t]*\)|$(?![\s\S]))|.*)/gm,
          /^[ \t]*replace/,
          /^[ \t]*(go|toolchain|require|exclude|retract|tool)[ \t(][^>]*$/,
        ),
      ],
    ],
  ],
};

export function manifestsOf(language: Language): Manifest[] {
  return [...runnersOf(language).flatMap(({ manifests = [] }) => manifests), ...MANIFESTS[language]];
}

export function sectionsOf(language: Language, path: string): Section[] {
  return manifestsOf(language).flatMap(([name, sections]) => (name.test(posix.basename(path)) ? sections : []));
}

/** One manifest in the buggy code, with the patch, and with the gold patch. Undefined where it is no plain file. */
export interface ManifestVersions {
  original: string | undefined;
  patched: string | undefined;
  fixed: string | undefined;
}

/** The patched text, in which the named sections are the original's again. Null where none of it can stay. */
export type Kept = { text: string | undefined; restored: string[] } | null;

export function keepOfManifest(sections: readonly Section[], { original, patched, fixed }: ManifestVersions): Kept {
  if (patched === undefined && (fixed !== undefined || original === undefined)) return null;
  if (patched === undefined || patched === fixed) return { text: patched, restored: [] };
  try {
    let text = patched;
    const restored: string[] = [];
    for (const { name, shared, read, restore } of sections) {
      const [before, ofFix, now] = [original, fixed, text].map((each) => read(each ?? ""));
      if (isDeepStrictEqual(now, before) || isDeepStrictEqual(now, ofFix)) continue;
      if (shared && !isDeepStrictEqual(ofFix, before)) continue;
      const next = restore(text, original ?? "");
      if (isDeepStrictEqual(read(next), now)) continue;
      text = next;
      restored.push(name);
    }
    return { text, restored };
  } catch {
    // What can't be read here may still mean something to the runner.
    return null;
  }
}
