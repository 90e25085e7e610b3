import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { Option } from "commander";
import { z } from "zod";
import { version } from "../../../package.json";
import { parseInput, Refusal } from "../../engine/base";
import {
  type Command,
  type Config,
  createLogger,
  EXIT,
  endAtNextSignal,
  fleetSettings,
  hasDatabase,
  type LogFields,
  type Logger,
  logProcess,
  type Ports,
  runRemoteWorker,
  runStandingWorker,
  type Session,
  stopSignal,
} from "../../platform";
import { modelLabel, workerNameSchema } from "../../platform/rules";
import { DUTIES, STAGES } from "../stages";
import { connectDispatcher, connectWorker, createPorts } from "../wiring";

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
  const dispatcher = await connectDispatcher(config, log);
  await logged(log, { data: config.dataDir, slots: config.concurrency }, (stop) =>
    runStandingWorker({ ...context, log, reserveFor: null }, ports, DUTIES, stop, dispatcher),
  );
}

async function workForServer(config: Config, serverUrl: string, given: string): Promise<void> {
  const { name } = parseInput(z.object({ name: workerNameSchema }), { name: given });
  const self = {
    id: randomUUID(),
    name,
    version: config.build,
    slots: config.concurrency,
    model: modelLabel(config.model),
  };
  const log = await createLogger(config);
  const known = new Map<number, Ports>();
  const portsWith = (memoryMb = config.memoryMb): Ports => {
    const ports = known.get(memoryMb) ?? createPorts({ ...config, memoryMb });
    known.set(memoryMb, ports);
    return ports;
  };
  const { diskBudgetBytes } = config;
  const links = await connectWorker(config, serverUrl, self.id, log);
  await logged(log, { server: serverUrl, name, slots: self.slots }, (stop) =>
    runRemoteWorker({ self, stages: STAGES, portsWith, diskBudgetBytes, log, ...links }, stop),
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
