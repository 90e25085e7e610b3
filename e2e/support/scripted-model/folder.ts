import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createScriptedModelSource } from "../../../server/engine/assemble/scripted-model";
import { PACKAGE_ROOT, temporaryFolder } from "../cli";
import { writeFiles } from "../repositories";

/** A folder with both servers as they are shipped, and the programs here that import them. */
export function scriptedModelFolder(): string {
  const folder = temporaryFolder();
  const sourceFor = createScriptedModelSource(PACKAGE_ROOT);
  cpSync(fileURLToPath(new URL(".", import.meta.url)), folder, { recursive: true });
  writeFiles(folder, { "bugsmith_model.py": sourceFor("python"), "bugsmith_model.mjs": sourceFor("node") });
  return folder;
}
