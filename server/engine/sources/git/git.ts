import { CouldNotRun } from "../../base/errors";
import { LIMITS, megabytes } from "../../base/limits";
import { runProcess } from "../../host/process";
import { complaintIn } from "../../host/tool-errors";
import type { Variables } from "../../ports/settings";
import { forFetching, isolated } from "./settings";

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

/** Git in one folder. Paths are taken literally, and nothing prompts. */
function gitIn(folder: string, env: Variables, signal: AbortSignal): Git {
  const baseEnv = {
    ...env,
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

export const isolatedGit = (folder: string, env: Variables, signal: AbortSignal): Git =>
  gitIn(folder, isolated(env), signal);

export const fetchingGit = (folder: string, env: Variables, signal: AbortSignal): Git =>
  gitIn(folder, forFetching(env), signal);

/** A repository starts with SHA-1, and can change only while it is empty. */
export async function switchToSha256(git: Git): Promise<void> {
  await git(["config", "core.repositoryFormatVersion", "1"]);
  await git(["config", "extensions.objectFormat", "sha256"]);
}

export async function textOf(output: Promise<Buffer>): Promise<string> {
  return (await output).toString("utf8").trim();
}
