import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SCRIPTED_MODEL_FILES } from "../domain/scripted-model";
import { withWireFormats } from "../formats/model-wire";
import type { ScriptedModelSource } from "../ports/scripted-model";

export function createScriptedModelSource(packageRoot: string): ScriptedModelSource {
  const folder = join(packageRoot, "server", "scripted-model");
  return (language) => withWireFormats(readFileSync(join(folder, SCRIPTED_MODEL_FILES[language]), "utf8"));
}
