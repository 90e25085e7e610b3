import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { Config, Logger } from "../../platform";

const RESTART_MS = 2000;
/** Time to end its containers and hand its jobs back. If it is killed, their leases lapse instead. */
const STOP_SECONDS = 30;

/** Keeps a worker process running beside the server, so that pipeline work never slows a page. */
export function superviseWorker({ packageRoot, dataDir }: Config, log: Logger): { stop(): Promise<void> } {
  let child: ChildProcess | undefined;
  let stopping = false;

  function start(): void {
    if (stopping) return;
    child = fork(join(packageRoot, "bin", "bugsmith.js"), ["worker", "--beside-server", "--data", dataDir], {
      stdio: ["ignore", 2, 2, "ipc"],
    });
    child.once("exit", (code, signal) => {
      child = undefined;
      if (stopping) return;
      log.error({ status: code, signal }, "The worker ended, so another is started");
      setTimeout(start, RESTART_MS);
    });
  }

  start();
  return {
    async stop() {
      stopping = true;
      if (!child?.kill("SIGTERM")) return;
      const deadline = setTimeout(() => {
        log.warn({ seconds: STOP_SECONDS }, "The worker did not stop, and was killed");
        child?.kill("SIGKILL");
      }, STOP_SECONDS * 1000);
      await once(child, "exit");
      clearTimeout(deadline);
    },
  };
}
