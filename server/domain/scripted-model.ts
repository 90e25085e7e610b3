import { posix } from "node:path";
import { z } from "zod";
import { CouldNotRun } from "./errors";
import { importsOf } from "./test-paths";

export const scriptedModelLanguageSchema = z.enum(["python", "node"]);
export type ScriptedModelLanguage = z.infer<typeof scriptedModelLanguageSchema>;

export const SCRIPTED_MODEL_FILES: Record<ScriptedModelLanguage, string> = {
  python: "bugsmith_model.py",
  node: "bugsmith_model.mjs",
};

const PYTHON_IMPORT = /^[ \t]*(from|import)[ \t]+bugsmith_model\b/m;

export function isScriptedModel(path: string): boolean {
  return Object.values(SCRIPTED_MODEL_FILES).includes(posix.basename(path));
}

/** Where the scripted model must lie for a file to import it. Nowhere, if the file doesn't. */
export function scriptedModelPlaces(path: string, source: string): string[] {
  // `python -m` looks in the workspace's root, whatever the tests' packages and pytest's import mode.
  if (path.endsWith(".py")) return PYTHON_IMPORT.test(source) ? [SCRIPTED_MODEL_FILES.python] : [];

  return importsOf(source)
    .filter((specifier) => specifier.startsWith(".") && posix.basename(specifier) === SCRIPTED_MODEL_FILES.node)
    .map((specifier) => {
      const place = posix.join(posix.dirname(path), specifier);
      if (!place.startsWith("../")) return place;
      throw new CouldNotRun("bad_input", `${path} imports ${specifier}, which is outside the project.`);
    });
}

/** What no patch may change where tests use the scripted model: Python would load a namesake or a package instead. */
export function scriptedModelNamesakes(testPatchPaths: readonly string[]): string[] {
  return testPatchPaths.some(isScriptedModel) ? ["*bugsmith_model*"] : [];
}
