import { z } from "zod";

export const scriptedModelLanguageSchema = z.enum(["python", "node"]);
export type ScriptedModelLanguage = z.infer<typeof scriptedModelLanguageSchema>;

export const SCRIPTED_MODEL_FILES: Record<ScriptedModelLanguage, string> = {
  python: "bugsmith_model.py",
  node: "bugsmith_model.mjs",
};

export function isScriptedModel(path: string): boolean {
  return Object.values(SCRIPTED_MODEL_FILES).includes(path.slice(path.lastIndexOf("/") + 1));
}

/** What no patch may change where tests use the scripted model: Python would load a namesake or a package instead. */
export function scriptedModelNamesakes(testPatchPaths: readonly string[]): string[] {
  return testPatchPaths.some(isScriptedModel) ? ["*bugsmith_model*"] : [];
}
