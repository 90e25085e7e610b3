import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { LANGUAGES } from "../../languages/list";
import type { Language } from "../../languages/recipe";
import type { Manifest, Section } from "../../languages/sections";
import { runnersOf } from "../../runners/list";

export function manifestsOf(language: Language): Manifest[] {
  return [...runnersOf(language).flatMap(({ manifests = [] }) => manifests), ...LANGUAGES[language].manifests];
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
