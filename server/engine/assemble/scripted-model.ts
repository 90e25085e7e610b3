import { scriptedModelPlaces } from "../languages/place-test";
import { languageOf } from "../languages/test-paths";
import type { ScriptedModelSource } from "../ports/scripted-model";
import type { FixHistory } from "../ports/source";
import type { Tests } from "./cut-patches";

/**
 * Adds the scripted model to tests that import it. In the test patch it is part of the version's hash, is put back
 * after any patch, and is exported with the instance.
 */
export async function withScriptedModel(
  tests: Tests,
  history: FixHistory,
  sourceFor: ScriptedModelSource,
): Promise<Tests> {
  const files: Record<string, string> = {};
  for (const path of tests.patchPaths.filter(languageOf)) {
    const source = tests.files[path] ?? (await history.read("after", path)) ?? "";
    for (const place of scriptedModelPlaces(path, source)) {
      if (tests.patchPaths.includes(place)) continue;
      // A project that has its own copy wrote its tests for that one.
      files[place] = (await history.read("after", place)) ?? sourceFor(place.endsWith(".py") ? "python" : "node");
    }
  }
  const places = Object.keys(files);
  if (places.length === 0) return tests;
  const patch = tests.patch + (await history.patchFor(files));
  return { ...tests, patch, patchPaths: [...tests.patchPaths, ...places] };
}
