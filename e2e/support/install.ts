import { execFile } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { PACKAGE_ROOT, temporaryFolder, type Variables } from "./cli";
import { commit, git, writeFiles } from "./repositories";

// What `npm test` and the test runner add to the environment, and a user's shell doesn't have.
const INHERITED = /^(npm_(package_|lifecycle_|command$|config_(local_prefix|prefix)$)|INIT_CWD$|NODE_ENV$|VITEST)/;

export const USERS_SHELL = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name))),
  // Where an install compiles SQLite, this makes it a matter of seconds and not minutes.
  CFLAGS: "-O0",
  CXXFLAGS: "-O0",
};

export async function run(cwd: string, program: string, args: string[], env: Variables = {}): Promise<string> {
  const options = { cwd, env: { ...USERS_SHELL, JOBS: "max", ...env }, maxBuffer: 2 ** 26 };
  try {
    return (await promisify(execFile)(program, args, options)).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** A repository of the checkout's files as they are now, committed or not, with nothing installed or built. */
export function freshClone(): string {
  const clone = temporaryFolder();
  const files = git(PACKAGE_ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((name) => name && existsSync(join(PACKAGE_ROOT, name)))) {
    cpSync(join(PACKAGE_ROOT, file), join(clone, file));
  }
  git(clone, "init", "--quiet", "--initial-branch=main");
  commit(clone, "Bugsmith", {});
  return clone;
}

/** Installs Bugsmith in an empty project, and gives the path of its command. */
export async function install(spec: string, ...flags: string[]): Promise<string> {
  const project = temporaryFolder();
  writeFiles(project, { "package.json": '{ "private": true }' });
  await run(project, "npm", ["install", "--no-audit", "--no-fund", ...flags, spec]);
  return join(project, "node_modules", ".bin", "bugsmith");
}

export function missingBrowser(): string | null {
  return process.env.CHROMIUM_PATH ? null : "needs CHROMIUM_PATH, which `npm run test:full` sets";
}

/** Runs the browser journey of the whole loop against an installed copy, and gives Playwright's report. */
export function runWholeLoop(bin: string): Promise<string> {
  // Playwright empties its output folder, and other journeys may be running.
  const args = ["playwright", "test", "whole-loop", "--output=test-results/installed"];
  return run(PACKAGE_ROOT, "npx", args, { INSTALLED_BUGSMITH: bin });
}
