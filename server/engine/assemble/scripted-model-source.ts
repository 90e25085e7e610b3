import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ScriptedModelSource } from "../ports/scripted-model";
import { SCRIPTED_MODEL_FILES } from "../task/scripted-model";
import { withWireFormats } from "./model-wire";

export function createScriptedModelSource(packageRoot: string): ScriptedModelSource {
  const folder = join(packageRoot, "server", "engine", "assemble", "scripted-model-server");
  return (language) => withWireFormats(readFileSync(join(folder, SCRIPTED_MODEL_FILES[language]), "utf8"));
}
