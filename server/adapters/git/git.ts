import type { Variables } from "../../config";
import { CouldNotRun } from "../../domain/errors";
import { LIMITS, megabytes } from "../../domain/limits";
import { runProcess } from "../process";
import { complaintIn } from "../tool-errors";

export class GitError extends Error {
  constructor(readonly output: string) {
    super(`git failed: ${complaintIn(output)}`);
  }
}

export interface GitOptions {
  cwd?: string;
  input?: string;
  env?: Variables;
}

export type Git = (args: readonly string[], options?: GitOptions) => Promise<Buffer>;

const OUTPUT_LIMIT = 4 * LIMITS.patchBytes;

/** The user's own git settings (line ends, diff prefixes, hooks) would make results differ between machines. */
export const WITHOUT_USER_SETTINGS: Variables = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  XDG_CONFIG_HOME: "/dev/null",
};

/** Git in one folder. Paths are taken literally, and nothing prompts. */
export function gitIn(folder: string, env: Variables, signal: AbortSignal): Git {
  const outsideAnyRepository = Object.entries(env).filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE)$/.test(name));
  const baseEnv = {
    ...Object.fromEntries(outsideAnyRepository),
    GIT_TERMINAL_PROMPT: "0",
    GIT_LITERAL_PATHSPECS: "1",
    GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh",
    LC_ALL: "C",
  };
  return async (args, options = {}) => {
    const result = await runProcess("git", args, {
      cwd: options.cwd ?? folder,
      env: { ...baseEnv, ...options.env },
      input: options.input ?? "",
      signal,
      captureBytes: OUTPUT_LIMIT,
    });
    if (result.stopped === "too_much_output") {
      throw new CouldNotRun("bad_input", `A file or change in this fix is over ${megabytes(OUTPUT_LIMIT)}.`);
    }
    if (result.exitCode !== 0) throw new GitError(result.stopped ? "connection timed out" : result.log);
    return result.stdout;
  };
}

export async function textOf(output: Promise<Buffer>): Promise<string> {
  return (await output).toString("utf8").trim();
}
