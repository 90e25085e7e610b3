import { posix } from "node:path";
import { allOf } from "../../base/shell";
import { writeLines } from "../compiled";
import type { Step } from "../recipe";
import { type Project, packagesOf } from "./project";

const CALLS_NPX = /\bnpx\b|\bnpm (exec|x)\b/;
const MOST_FILES = 30;

/** Whether a build script may call npx: in package.json, or in a file that a script there names. */
export async function callsNpx(project: Project): Promise<boolean> {
  const scripts = packagesOf(project).flatMap(({ folder, manifest }) =>
    Object.entries(manifest.scripts ?? {}).map(([name, command]) => ({ folder, name, command })),
  );
  if (scripts.some(({ command }) => CALLS_NPX.test(command))) return true;
  const files = scripts
    .filter(({ name }) => /build|compile/.test(name))
    .flatMap(({ folder, command }) => (command.match(/[\w./-]+/g) ?? []).map((each) => posix.join(folder, each)))
    .filter((path) => project.tree.paths.has(path));
  for (const path of [...new Set(files)].slice(0, MOST_FILES)) {
    if (CALLS_NPX.test((await project.tree.read(path)) ?? "")) return true;
  }
  return false;
}

const SETTINGS = "../env/npx.sh";

/** What npx fetches is of the day, and stays in the environment for the build after a patch, which has no network. */
export function npxStep(asOf: string): Step {
  const settings = [
    'export PATH="$PATH:$PWD/../env/bin"',
    // npm reads either spelling, and the machine's own setting may have either.
    'export npm_config_cache="$PWD/../env/npx" NPM_CONFIG_CACHE="$PWD/../env/npx"',
    `export npm_config_before=${asOf} npm_config_prefer_offline=true npm_config_update_notifier=false`,
  ];
  return {
    why: "The build may call npx. A base image need only have npm, which holds it.",
    run: allOf([
      "mkdir -p ../env/bin",
      '{ command -v npx || ln -s "$(dirname "$(readlink -f "$(command -v npm)")")/npx-cli.js" ../env/bin/npx; }',
      writeLines(SETTINGS, settings),
    ]),
  };
}

export const ACTIVATE_NPX = `. ${SETTINGS}`;
