import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { Config } from "../config";
import { remark } from "./session";

const RESTART_MS = 2000;

/** Keeps a worker process running beside the server, so that pipeline work never slows a page. */
export function superviseWorker({ packageRoot, dataDir }: Config): { stop(): Promise<void> } {
  let child: ChildProcess | undefined;
  let stopping = false;

  function start(): void {
    if (stopping) return;
    child = fork(join(packageRoot, "bin", "bugsmith.js"), ["worker", "--data", dataDir], {
      stdio: ["ignore", 2, 2, "ipc"],
    });
    child.once("exit", (code, signal) => {
      child = undefined;
      if (stopping) return;
      remark(`The worker ended (${signal ?? `status ${code}`}). Starting another.`);
      setTimeout(start, RESTART_MS);
    });
  }

  start();
  return {
    async stop() {
      stopping = true;
      if (child?.kill("SIGTERM")) await once(child, "exit");
    },
  };
}
