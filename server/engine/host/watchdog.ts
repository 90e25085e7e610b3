import { spawn } from "node:child_process";
import type { Socket } from "node:net";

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
