import { type ChildProcess, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Ending, runResident } from "./resident";

export type Variables = Record<string, string | undefined>;

export const PACKAGE_ROOT = fileURLToPath(new URL("../..", import.meta.url));

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "bugsmith-test-")));

export function removeTemporaryFolders(): void {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}
process.once("exit", removeTemporaryFolders);

/** An empty folder that is removed when the tests end. */
export function temporaryFolder(): string {
  // An earlier file that this process ran may have removed it.
  mkdirSync(scratch, { recursive: true, mode: 0o700 });
  return mkdtempSync(join(scratch, "folder-"));
}

const missingSocket = `unix://${join(scratch, "no-engine.sock")}`;
const ownSettings = Object.keys(process.env).filter((name) => name.startsWith("BUGSMITH_"));

/** Spread over an environment, it leaves the container clients with no engine, and Bugsmith with no settings. */
export const NO_ENGINE: Variables = {
  ...Object.fromEntries(ownSettings.map((name) => [name, undefined])),
  DOCKER_HOST: missingSocket,
  DOCKER_CONTEXT: undefined,
  CONTAINER_HOST: missingSocket,
  CONTAINER_CONNECTION: undefined,
  // Nothing listens there, so no test reaches the real GitHub or Hub.
  HF_ENDPOINT: "http://127.0.0.1:1",
  HF_TOKEN: undefined,
  GITHUB_API_URL: "http://127.0.0.1:1",
  GITHUB_TOKEN: undefined,
  // Probing would run the tests of every fixture many times over. The tests of it turn it on.
  BUGSMITH_PROBE: "manual",
};

export interface CommandOptions {
  data: string;
  /** Spread over `NO_ENGINE`, so a command has an engine or a setting only when its test gives it one. */
  env?: Variables;
  stdin?: string;
}

export interface CommandResult extends Ending {
  /** The whole of standard output, parsed. Undefined unless that is exactly one JSON document. */
  // biome-ignore lint/suspicious/noExplicitAny: its shape is what the tests check
  json: any;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Starts the built CLI, for a test that acts while it runs. */
export function startBugsmith(
  args: readonly string[],
  { data, env, stdin }: CommandOptions,
): { child: ChildProcess; ended: Promise<CommandResult> } {
  const child = spawn(process.execPath, [join(PACKAGE_ROOT, "bin", "bugsmith.js"), "--data", data, ...args], {
    env: { ...process.env, ...NO_ENGINE, ...env },
  });
  // A command that is refused may end before it reads.
  child.stdin.on("error", () => {}).end(stdin);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      output[name] += text;
    });
  }
  const ended = new Promise<CommandResult>((resolve, reject) => {
    child.once("error", reject);
    child.once("close", (status) => resolve({ status, ...output, json: parsed(output.stdout) }));
  });
  return { child, ended };
}

const READ_AT_START = /^(NODE_|LC_|XDG_|SSL_|(TZ|LANG|HOME)$)/;

function needsOwnProcess(args: readonly string[], { env = {}, stdin }: CommandOptions): boolean {
  const stands = args.includes("serve") || args.includes("worker");
  return stands || stdin !== undefined || Object.keys(env).some((name) => READ_AT_START.test(name));
}

/** Runs the built CLI to its end. Pass `--json` among the arguments to get `json`. */
export async function bugsmith(args: readonly string[], options: CommandOptions): Promise<CommandResult> {
  if (process.env.TEST_FRESH_COMMANDS || needsOwnProcess(args, options)) return startBugsmith(args, options).ended;
  const ending = await runResident(["--data", options.data, ...args], { ...process.env, ...NO_ENGINE, ...options.env });
  return { ...ending, json: parsed(ending.stdout) };
}
