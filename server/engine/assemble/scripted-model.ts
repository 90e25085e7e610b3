import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scriptedModelPlaces } from "../languages/place-test";
import { languageOf } from "../languages/test-paths";
import type { ScriptedModelSource } from "../ports/engine-ports";
import type { FixHistory } from "../ports/source";
import { SCRIPTED_MODEL_FILES } from "../task/scripted-model";
import type { Tests } from "./cut-patches";
import { withWireFormats } from "./model-wire";

export function createScriptedModelSource(packageRoot: string): ScriptedModelSource {
  const folder = join(packageRoot, "server", "engine", "assemble", "scripted-model-server");
  return (language) => withWireFormats(readFileSync(join(folder, SCRIPTED_MODEL_FILES[language]), "utf8"));
}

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
