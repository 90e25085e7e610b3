import { stripVTControlCharacters } from "node:util";
import { BuildStopped, CouldNotRun, clip, ranOutOfRoom, SAYS_DISK_FULL } from "../base";
import { showsOutage } from "../checks/disturbance";
import type { ProcessResult } from "./process";

const NETWORK_TROUBLE =
  /\b(ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ECONNRESET|ETIMEDOUT|ENETUNREACH|EHOSTUNREACH|ENOTCACHED|E50\d)\b|could not resolve (host|proxy)|failed to (connect|establish a new connection)|failure in name resolution|dns error|no such host|unknown host|connection (refused|reset|timed out)|network is unreachable/i;

export function isNetworkTrouble(output: string): boolean {
  return NETWORK_TROUBLE.test(output);
}

/** Registry and proxy addresses may carry a password, and tools print them. */
export function redactCredentials(text: string): string {
  return text.replace(/(:\/\/)[^\s/@]{1,500}@/g, "$1***@");
}

/** The line of a tool's output that best says what went wrong. */
export function complaintIn(output: string): string {
  const lines = stripVTControlCharacters(output.slice(-20_000))
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const isError = (line: string): boolean =>
    /\b(error|fatal|cannot|failed|not found)\b|×/i.test(line) &&
    !/^npm (error|ERR!)( (code|errno|syscall) .*)?$/.test(line);
  return clip(redactCredentials(lines.find(isError) ?? lines.at(-1) ?? "it printed nothing"), 300);
}

// Podman and Docker's legacy builder print the steps in turn. BuildKit numbers their lines, and may mix them.
const STEP_HEADING = /^(?:(?:\[\d+\/\d+\] )?STEP \d+\/\d+:|Step \d+\/\d+ :) .*$/m;
const BUILDKIT_ERROR = /^(#\d+) ERROR:? (?!.*context canceled)/m;

/** What a build's log holds of the step that failed, and then of the builder. The step's command is left out. */
export function failedStepOutput(log: string): string {
  const lines = stripVTControlCharacters(log).split("\n");
  const step = BUILDKIT_ERROR.exec(log)?.[1];
  if (!step) return lines.slice(lines.findLastIndex((line) => STEP_HEADING.test(line)) + 1).join("\n");
  const own = new RegExp(`^${step} (?:\\d+\\.\\d+ |(?=ERROR))`);
  return lines.flatMap((line) => (own.test(line) ? line.replace(own, "") : [])).join("\n");
}

const SAYS_KILLED =
  /\b(exit status|exit code|non-zero code):? 137\b|\bsignal:? (SIGKILL|killed|9)\b|(^|\d )Killed\b|SIGKILL: kill/m;

interface BuildLimits {
  timeoutSeconds: number;
  /** Only a container has one. */
  memoryMb?: number;
}

/** Null unless it was stopped or killed, which says nothing about what it was building. */
export function stoppedBuild(result: ProcessResult, { timeoutSeconds, memoryMb }: BuildLimits): CouldNotRun | null {
  if (result.stopped) return new BuildStopped(result.stopped === "timed_out" ? `${timeoutSeconds} s` : "output");
  const said = failedStepOutput(result.log).slice(-20_000);
  const limit = /Stopped at the limit of (.{1,80})\.$/m.exec(said)?.[1];
  if (limit) return new BuildStopped(limit);
  const lostAProcess = result.exitCode === 137 || SAYS_KILLED.test(said);
  if (result.exitCode !== null && !lostAProcess) return null;
  return result.exitCode !== null && memoryMb
    ? new BuildStopped(`${memoryMb} MB of memory (BUGSMITH_MEMORY_MB), or was killed from outside`)
    : new CouldNotRun("engine_down", "The environment's build was killed before it was over.");
}

export function buildFailure(result: ProcessResult, limits: BuildLimits): CouldNotRun {
  const stopped = stoppedBuild(result, limits);
  if (stopped) return stopped;
  const noRoom = SAYS_DISK_FULL.exec(result.log.slice(-20_000));
  if (noRoom) return ranOutOfRoom(`the install said "${noRoom[0]}"`);
  // Where a package's own build code failed, the installer's line only says that it did.
  const output = failedStepOutput(result.log);
  const raised = output
    .slice(-20_000)
    .match(/\b[A-Z]\w{1,60}Error: .{1,200}/g)
    ?.at(-1);
  const said = complaintIn(output);
  const complaint = raised && !said.includes(raised) ? `${said} (${redactCredentials(raised)})` : said;
  return isNetworkTrouble(result.log) || showsOutage(output)
    ? new CouldNotRun("network", `The install could not reach its package registry: ${complaint}`)
    : new CouldNotRun("build_failed", `The install failed, so no test ran: ${complaint}`);
}
