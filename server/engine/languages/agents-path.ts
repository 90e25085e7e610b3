import { word } from "../base/shell";
import type { Tool } from "./compiled";
import { SETTINGS } from "./javascript/package-manager";

/** Any user can write here, and the container of an image that was verified earlier gets its shims as it starts. */
const SHIMS = "/var/tmp/bugsmith-tools";
const MANAGERS = "/env/node_modules";

/** What goes before an image's own PATH, so that whoever works in it can run the project's tests. */
export const AGENTS_PATH = [SHIMS, "/env/bin", "/testbed/node_modules/.bin", `${MANAGERS}/.bin`].join(":");

/** For bash. Official tests run with the PATH that they were verified with, which holds nothing of the workspace. */
export const LEAVE_AGENTS_PATH = `agents_path=${AGENTS_PATH}:; PATH=\${PATH//"$agents_path"/}`;

/** `variables` is a shell word, which is expanded as the shim is written. */
function shim(name: string, program: string, variables: string, onlyWith = program): string {
  const write = String.raw`printf '#!/bin/sh\n%s exec %s "$@"\n' ${variables} ${program} >${SHIMS}/${name}`;
  return `{ [ ! -e ${onlyWith} ] || { ${write} && chmod +x ${SHIMS}/${name}; }; }`;
}

const manager = (name: string, kind: keyof typeof SETTINGS, itsPackage: string): string =>
  shim(name, `${MANAGERS}/.bin/${name}`, word(SETTINGS[kind].join(" ")), `${MANAGERS}/${itsPackage}`);

/** Commands that make each tool start as the recipe started it. They run before PATH is changed. */
export const WRITE_TOOL_SHIMS = [
  `mkdir -p ${SHIMS}`,
  // A launcher calls the real tool by name, so it must not find its own shim.
  ...(["go", "cargo", "mvn"] satisfies Tool[]).map((tool) => shim(tool, `/env/${tool}`, `"PATH='$PATH'"`)),
  manager("pnpm", "pnpm", "pnpm"),
  manager("yarn", "yarn", "yarn"),
  manager("yarn", "berry", "@yarnpkg/cli-dist"),
];
