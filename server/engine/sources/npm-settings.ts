import { readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Variables } from "../ports/settings";

/** These variables, with a copy in `folder` of the user's `.npmrc`, and neither with the settings that match. */
export async function withoutNpmSettings(unwanted: RegExp, env: Variables, folder: string): Promise<Variables> {
  const entries = Object.entries(env);
  const isPath = ([name]: [string, unknown]): boolean => /^npm_config_userconfig$/i.test(name);
  const path = entries.findLast(isPath)?.[1] ?? join(env.HOME ?? homedir(), ".npmrc");
  const lines = (await readFile(path, "utf8").catch(() => "")).split("\n");
  const copy = join(folder, "npmrc");
  await writeFile(copy, lines.filter((line) => !unwanted.test(line)).join("\n"), { mode: 0o600 });
  const isUnwanted = ([name]: [string, unknown]): boolean => /^npm_config_/i.test(name) && unwanted.test(name);
  return {
    ...Object.fromEntries(entries.filter((each) => !isPath(each) && !isUnwanted(each))),
    npm_config_userconfig: copy,
  };
}
