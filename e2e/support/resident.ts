import { type ChildProcessWithoutNullStreams, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import { fileURLToPath } from "node:url";

export interface Ending {
  status: number | null;
  stdout: string;
  stderr: string;
}

const MAIN = fileURLToPath(new URL("resident-main.mjs", import.meta.url));
const STREAMS = ["stdout", "stderr"] as const;
const MOST_IDLE = 4;
const idle: ChildProcessWithoutNullStreams[] = [];

/** An idle one must not keep this process from ending. It ends too, when its channel closes. */
function keepAlive(child: ChildProcessWithoutNullStreams, how: "ref" | "unref"): void {
  for (const handle of [child, child.channel, child.stdout as Socket, child.stderr as Socket]) handle?.[how]();
}

function idleOrNew(): ChildProcessWithoutNullStreams {
  const child = idle.pop() ?? fork(MAIN, { execArgv: [], stdio: ["ignore", "pipe", "pipe", "ipc"] });
  return child.connected ? (child as ChildProcessWithoutNullStreams) : idleOrNew();
}

/** Runs a command in a process that has the CLI loaded and is doing nothing else. */
export function runResident(args: readonly string[], env: Record<string, string | undefined>): Promise<Ending> {
  const child = idleOrNew();
  const endMark = randomUUID();
  const output = { stdout: "", stderr: "" };
  keepAlive(child, "ref");
  return new Promise((resolve, reject) => {
    function endIfMarked(): void {
      if (!output.stderr.endsWith(endMark)) return;
      const [stdout = "", status] = output.stdout.split(endMark);
      if (!status?.endsWith("\n")) return;
      child.removeAllListeners("close").removeAllListeners("error");
      for (const name of STREAMS) child[name].removeAllListeners("data");
      keepAlive(child, "unref");
      if (idle.length < MOST_IDLE) idle.push(child);
      else child.disconnect();
      resolve({ status: Number(status), stdout, stderr: output.stderr.slice(0, -endMark.length) });
    }
    for (const name of STREAMS) {
      child[name].setEncoding("utf8").on("data", (text: string) => {
        output[name] += text;
        endIfMarked();
      });
    }
    child.once("error", reject).once("close", (status) => resolve({ status, ...output }));
    child.send({ args, env, cwd: process.cwd(), endMark });
  });
}
