import { CouldNotRun, LIMITS, megabytes } from "../../base";
import { complaintIn, runProcess } from "../../host";
import type { Variables } from "../../ports/settings";

/** A container's git may be too old to read the formats that a newer one prefers. */
const PORTABLE_FORMATS: Variables = { GIT_DEFAULT_HASH: "sha1", GIT_DEFAULT_REF_FORMAT: "files" };

/** The user's own git settings (line ends, diff prefixes, hooks) would make results differ between machines. */
export const WITHOUT_USER_SETTINGS: Variables = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_ATTR_NOSYSTEM: "1",
  XDG_CONFIG_HOME: "/dev/null",
};

/** These would point git at another repository, or change what a command reads. */
const MISLEADING =
  /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)|QUARANTINE_PATH|NAMESPACE|(SHALLOW|GRAFT)_FILE|CONFIG|\w+_PATHSPECS)$/;

/** These overrule the settings that could stop a fetch or change the files that a checkout writes. */
const OVERRULED = {
  "core.attributesFile": "/dev/null",
  "core.autocrlf": "false",
  "core.eol": "lf",
  "core.excludesFile": "/dev/null",
  "core.fsmonitor": "",
  "core.hooksPath": "/dev/null",
  "fetch.fsckObjects": "false",
  "fetch.recurseSubmodules": "false",
  "maintenance.auto": "false",
  "protocol.version": "2",
  "safe.bareRepository": "all",
};

const without = (env: Variables, names: RegExp): Variables =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !names.test(name)));

/** For a git that reaches no other machine, and so needs nothing of the user's but its own programs. */
export function isolated(env: Variables): Variables {
  return { ...without(env, /^GIT_(?!EXEC_PATH$)/), ...WITHOUT_USER_SETTINGS, ...PORTABLE_FORMATS };
}

/** For a git that fetches. The user's credentials, proxies and addresses apply, and the rest is overruled. */
export function forFetching(env: Variables): Variables {
  const taken = Number(env.GIT_CONFIG_COUNT) || 0;
  const added = Object.entries(OVERRULED);
  const variables = added.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${taken + index}`, key],
    [`GIT_CONFIG_VALUE_${taken + index}`, value],
  ]);
  return {
    ...without(env, MISLEADING),
    ...Object.fromEntries(variables),
    GIT_CONFIG_COUNT: String(taken + added.length),
  };
}

export class GitError extends Error {
  constructor(readonly output: string) {
    super(`git failed: ${complaintIn(output)}`);
  }
}

interface GitOptions {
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
