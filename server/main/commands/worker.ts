import { type ChildProcess, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { hostname } from "node:os";
import { join } from "node:path";
import { Option } from "commander";
import { z } from "zod";
import { version } from "../../../package.json";
import { memoised, parseInput, Refusal } from "../../engine/base";
import {
  type Command,
  type Config,
  createLogger,
  createServerLink,
  EXIT,
  endAtNextSignal,
  fleetSettings,
  hasDatabase,
  type LogFields,
  type Logger,
  logProcess,
  openDispatcher,
  openMailbox,
  type Ports,
  runRemoteWorker,
  runStandingWorker,
  type Session,
  stopSignal,
} from "../../platform";
import { modelLabel, workerNameSchema } from "../../platform/rules";
import { DUTIES, STAGES } from "../stages";
import { createPorts } from "../wiring";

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

async function logged(log: Logger, fields: LogFields, work: (stop: AbortSignal) => Promise<void>): Promise<void> {
  const stop = stopSignal();
  logProcess(log);
  // The server's own worker gets each Ctrl-C from the terminal too, and must still tidy up.
  if (!process.send) stop.addEventListener("abort", () => endAtNextSignal(log));
  log.info({ version, ...fields }, "The worker started");
  await work(stop);
  log.info({}, "The worker stopped");
}

async function workBesideServer({ config, context, ports }: Session): Promise<void> {
  // Started by serve, it ends with serve, however that ends.
  process.on("disconnect", () => process.kill(process.pid, "SIGTERM"));
  // Or a worker that has failed would stay alive, and never be replaced.
  process.channel?.unref();
  // If serve died while this process was loading, that event has passed.
  if (process.connected === false) return;
  const log = await createLogger(config);
  const fleet = fleetSettings(config);
  const dispatcher = fleet && (await openDispatcher({ ...fleet, log }));
  await logged(log, { data: config.dataDir, slots: config.concurrency }, (stop) =>
    runStandingWorker({ ...context, log, reserveFor: null }, ports, DUTIES, stop, dispatcher),
  );
}

/** A worker on another machine opens no database. */
async function workForServer(config: Config, serverUrl: string, given: string): Promise<void> {
  const { name } = parseInput(z.object({ name: workerNameSchema }), { name: given });
  const self = {
    id: randomUUID(),
    name,
    version: config.build,
    slots: config.concurrency,
    // A model can be connected on its machine while it runs.
    get model(): string | null {
      return modelLabel(config.connections);
    },
  };
  const log = await createLogger(config);
  const portsFor = memoised((memoryMb: number) => createPorts({ ...config, memoryMb }));
  const portsWith = (memoryMb = config.memoryMb): Ports => portsFor(memoryMb);
  const { diskBudgetBytes } = config;
  const fleet = fleetSettings(config);
  if (!fleet)
    throw new Refusal("bad_input", "A worker for BUGSMITH_SERVER_URL needs that server's BUGSMITH_REDIS_URL.");
  const server = createServerLink(serverUrl, fleet.token, config.dataDir);
  const mailbox = await openMailbox({ ...fleet, log }, self.id);
  await logged(log, { server: serverUrl, name, slots: self.slots }, (stop) =>
    runRemoteWorker({ self, stages: STAGES, portsWith, diskBudgetBytes, log, server, mailbox }, stop),
  );
}

export function addWorkerCommand(program: Command): void {
  program
    .command("worker")
    .description("run queued jobs until stopped: those of the server at BUGSMITH_SERVER_URL, or of the data folder")
    .option("--name <name>", "what the server's pages call it. Workers that share an engine share a name", hostname())
    .addOption(new Option("--beside-server", "work on the data folder, whatever BUGSMITH_SERVER_URL says").hideHelp())
    .action(async ({ name, besideServer }: { name: string; besideServer?: boolean }, command: Command) => {
      const config = command.config();
      if (config.serverUrl && !besideServer) await workForServer(config, config.serverUrl, name);
      else if (fleetSettings(config) && !hasDatabase(config)) {
        throw new Refusal("bad_input", "Set BUGSMITH_SERVER_URL to the address of the server that this worker is for.");
      } else await workBesideServer(command.open("create"));
      process.exit(EXIT.done);
    });
}
