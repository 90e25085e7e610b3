import { posix } from "node:path";
import semver from "semver";
import { word } from "../../base/shell";
import type { Workflows } from "../workflows";
import type { Project } from "./project";

export const QUIET_AND_INERT = "--ignore-scripts --no-audit --no-fund";

export interface PackageManager {
  /** Berry is Yarn from version 2 on. */
  kind: "npm" | "pnpm" | "yarn" | "berry";
  /** One version, or a range for the date to pick from. npm is the toolchain's own. */
  version: string;
  lockfile: string | undefined;
}

const LOCKFILES = {
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
};
const COMMANDS = ["npm", "pnpm", "yarn"] as const;

const PNPM_BY_LOCKFILE = new Map([
  ["5.3", "6"],
  ["5.4", "7"],
  ["6.0", "8"],
  ["6.1", "8"],
  ["9.0", "9 || 10"],
]);
// Older versions can't leave out what was published after a date.
const PNPM_WITH_DATES = "10.25.0";

// Left alone, these tools fetch another version of themselves, install before a script, or refuse this Node.
export const SETTINGS: Record<PackageManager["kind"], string[]> = {
  npm: [],
  pnpm: ["npm", "pnpm"].flatMap((tool) =>
    ["manage_package_manager_versions", "package_manager_strict", "verify_deps_before_run", "engine_strict"].map(
      (setting) => `${tool}_config_${setting}=false`,
    ),
  ),
  yarn: ["YARN_IGNORE_ENGINES=true"],
  // Plug'n'Play would tie every test to Yarn's cache, which is outside the environment.
  berry: ["YARN_NODE_LINKER=node-modules", "YARN_ENABLE_TELEMETRY=0"],
};

const asRange = (version: string | undefined): string | undefined =>
  version && semver.validRange(version) ? version : undefined;

/** The one that package.json names, else the one whose lockfile is there. CI decides between several lockfiles. */
export async function choosePackageManager({ tree, root }: Project, ci: Workflows): Promise<PackageManager> {
  const { packageManager = "", volta } = root.manifest;
  const lockfileOf = (command: keyof typeof LOCKFILES): string | undefined =>
    LOCKFILES[command].map((name) => posix.join(root.folder, name)).find((path) => tree.paths.has(path));
  const [, named, namedVersion] = /^(\w+)@([^+]+)/.exec(packageManager) ?? [];
  const locked = COMMANDS.filter(lockfileOf);
  const installsInCi = (command: string): boolean =>
    ci.commands.some((line) => new RegExp(`(^|\\s)${command}( (ci|i|install))?( --(?!global)|$)`).test(line));
  const command = locked.find((each) => each === named) ?? locked.find(installsInCi) ?? locked[0];

  if (!command && tree.paths.has(posix.join(root.folder, "pnpm-workspace.yaml"))) {
    return { kind: "pnpm", version: PNPM_WITH_DATES, lockfile: undefined };
  }
  // With no lockfile npm serves for Yarn too, as it can resolve as of a date.
  const lockfile = command && lockfileOf(command);
  if (!lockfile || command === "npm") return { kind: "npm", version: "", lockfile };

  const pinned = asRange(named === command ? namedVersion : volta?.[command]);
  const text = (await tree.read(lockfile)) ?? "";
  if (command === "pnpm") {
    const format = /^lockfileVersion: ['"]?([\d.]+)/m.exec(text)?.[1] ?? "";
    return {
      kind: "pnpm",
      version: pinned ?? asRange(ci.inputs("pnpm/action-setup", "version")[0]) ?? PNPM_BY_LOCKFILE.get(format) ?? "*",
      lockfile,
    };
  }
  const format = Number(/^__metadata:\s+version: (\d+)/m.exec(text)?.[1]);
  if (!format) return { kind: "yarn", version: pinned?.startsWith("1.") ? pinned : "1", lockfile };
  return { kind: "berry", version: pinned ?? (format > 6 ? ">=4" : format > 4 ? "3" : "2"), lockfile };
}

export const commandOf = ({ kind }: PackageManager): string => (kind === "berry" ? "yarn" : kind);

export function installPackageManager({ kind, version }: PackageManager, asOf: string): string {
  const spec = `${kind === "berry" ? "@yarnpkg/cli-dist" : kind}@${version}`;
  const date = semver.valid(version) ? "" : ` --before=${asOf}`;
  return `mkdir -p ../env && (cd ../env && npm install --prefix . ${QUIET_AND_INERT}${date} ${word(spec)})`;
}

/** What a command that starts in the workspace runs first, so that it and the project's scripts find the manager. */
export function activate({ kind }: PackageManager): string[] {
  return kind === "npm" ? [] : [`export PATH="$PWD/../env/node_modules/.bin:$PATH" ${SETTINGS[kind].join(" ")}`];
}
