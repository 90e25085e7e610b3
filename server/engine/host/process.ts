import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { StringDecoder } from "node:string_decoder";
import { execa } from "execa";
import { CouldNotRun, LIMITS } from "../base";
import type { Variables } from "../ports/settings";

// Each line lists the process groups that are running. The pipe closes when this process ends, however it ends.
const SCRIPT = `while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done`;

const groups = new Set<number>();
let pipe: Socket | undefined;

function start(): void {
  const watchdog = spawn("/bin/sh", ["-c", SCRIPT, "bugsmith-watchdog"], {
    cwd: "/",
    env: {} as NodeJS.ProcessEnv,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const forget = (): void => {
    pipe = undefined;
  };
  watchdog.on("error", forget).on("exit", forget).unref();
  pipe = watchdog.stdin as Socket | undefined;
  pipe?.on("error", () => {}).unref();
}

const tell = (): void => void pipe?.write(`${[...groups].join(" ")}\n`);

/** Starts a process that leads a group of its own, and has the group killed if this process dies before it. */
export function watched<Child extends { pid?: number; once(event: "exit", listener: () => void): unknown }>(
  startChild: () => Child,
): Child {
  if (!pipe) start();
  const child = startChild();
  const { pid } = child;
  if (pid === undefined) return child;
  groups.add(pid);
  tell();
  child.once("exit", () => {
    groups.delete(pid);
    tell();
  });
  return child;
}

export interface ProcessOptions {
  env: Variables;
  cwd?: string;
  input?: string | Uint8Array;
  signal?: AbortSignal;
  timeoutSeconds?: number;
  /** Keeps standard output as bytes, up to this many, instead of logging it. */
  captureBytes?: number;
  /** Sees that output as it comes, and may replace the time limit with one that counts from now. */
  onCapture?(chunk: Buffer, limitTo: (seconds: number) => void): void;
  onLog?(text: string): void;
}

export interface ProcessResult {
  exitCode: number | null;
  /** Why Bugsmith stopped it, if it did. */
  stopped: "timed_out" | "too_much_output" | null;
  log: string;
  stdout: Buffer;
}

/** Runs a program within limits of time and output, and leaves none of its process group behind, even if this process is killed. */
export async function runProcess(
  file: string,
  args: readonly string[],
  options: ProcessOptions,
): Promise<ProcessResult> {
  options.signal?.throwIfAborted();
  const child = watched(() =>
    execa(file, args, {
      env: options.env,
      extendEnv: false,
      cwd: options.cwd,
      input: options.input,
      detached: true,
      buffer: false,
      reject: false,
    }),
  );

  let stopped: ProcessResult["stopped"] = null;
  const killGroup = (): void => {
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has already ended.
    }
    // A process that left the group may hold the pipes open for ever.
    setTimeout(() => [child.stdout, child.stderr].map((stream) => stream.destroy()), 2000).unref();
  };
  const stop = (why: ProcessResult["stopped"]): void => {
    stopped ??= why;
    killGroup();
  };
  const limited = (limit: number, take: (chunk: Buffer) => void): ((chunk: Buffer) => void) => {
    let size = 0;
    return (chunk) => {
      if (size > limit) return;
      size += chunk.length;
      if (size > limit) stop("too_much_output");
      else take(chunk);
    };
  };

  let log = "";
  const decoder = new StringDecoder("utf8");
  const toLog = limited(LIMITS.runOutputBytes, (chunk) => {
    const text = decoder.write(chunk);
    log += text;
    options.onLog?.(text);
  });
  let timer: NodeJS.Timeout | undefined;
  let hasExited = false;
  const limitTo = (seconds: number): void => {
    clearTimeout(timer);
    if (hasExited) return;
    // If this process was held up, the output that is waiting may show that the program kept to its limit.
    const own = setTimeout(() => setImmediate(() => timer === own && !hasExited && stop("timed_out")), seconds * 1000);
    timer = own;
  };
  const captured: Buffer[] = [];
  const capture = (chunk: Buffer): void => {
    captured.push(chunk);
    options.onCapture?.(chunk, limitTo);
  };
  child.stderr.on("data", toLog);
  child.stdout.on("data", options.captureBytes ? limited(options.captureBytes, capture) : toLog);

  limitTo(options.timeoutSeconds ?? 1800);
  child.once("exit", () => {
    hasExited = true;
    clearTimeout(timer);
    killGroup();
  });
  options.signal?.addEventListener("abort", killGroup);
  const result = await child;
  clearTimeout(timer);
  options.signal?.removeEventListener("abort", killGroup);

  options.signal?.throwIfAborted();
  if (result.code === "ENOENT") throw new CouldNotRun("missing_tool", `${file} is not installed, or is not on PATH.`);
  return { exitCode: result.exitCode ?? null, stopped, log, stdout: Buffer.concat(captured) };
}
