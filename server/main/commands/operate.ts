import { once } from "node:events";
import { InvalidArgumentError, Option } from "commander";
import { version } from "../../../package.json";
import {
  atomicallyWhenFree,
  type Command,
  createLogger,
  EXIT,
  endAtNextSignal,
  fleetSettings,
  hasDatabase,
  isLoopback,
  isWebhookNoted,
  logProcess,
  notEmpty,
  noteWebhook,
  remark,
  stopSignal,
} from "../../platform";
import { hasCandidates, seedEmptyDataFolder } from "../../reproduce";
import { startWebServer } from "../cli/web-server";
import { diagnose, diagnoseMachine } from "../system/doctor";
import type { DoctorView } from "../views/system";
import { createPorts } from "../wiring";
import { addWorkerCommand, superviseWorker } from "./worker";

interface ServeOptions {
  port?: number;
  host: string;
  starter: boolean;
  dev?: boolean;
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("It must be a number up to 65535.");
  return Number(text);
}

function describeCheck({ name, ok, required, detail, fix }: DoctorView["checks"][number]): string {
  return `${ok ? "✓" : required ? "✗" : "!"} ${name}: ${detail}${fix ? `\n    ${fix}` : ""}`;
}

export function addOperateCommands(program: Command): void {
  program
    .command("serve")
    .description("serve the pages and the API, with a worker beside them")
    .option("--port <number>", "default: 3000, or the next that is free", parsePort)
    .option("--host <host>", "the address to bind to. Beyond loopback, it needs an account", notEmpty, "127.0.0.1")
    .option("--no-starter", "leave an empty data folder empty")
    .addOption(new Option("--dev", "reload pages as their source changes").hideHelp())
    .action(async (options: ServeOptions, command: Command) => {
      const stopped = once(stopSignal(), "abort");
      const session = command.open("create");
      fleetSettings(session.config);
      const context = { ...session.context, log: await createLogger(session.config), reserveFor: null };
      const { log } = context;
      if (!options.dev) logProcess(log);
      const server = await startWebServer(context, session.ports, options);
      // Pages can be read meanwhile, and a start that has nothing to store waits for no lock.
      if (!isWebhookNoted(context) || (options.starter && !hasCandidates(context))) {
        await atomicallyWhenFree(context, stopSignal(), () => {
          noteWebhook(context);
          if (options.starter) seedEmptyDataFolder(context);
        });
      }
      const worker = superviseWorker(session.config, log);
      const { dataDir, publicUrl } = session.config;
      if (!isLoopback(options.host) && !publicUrl?.startsWith("https:")) {
        log.warn(
          {},
          "Passwords will cross the network unencrypted. Put an HTTPS proxy in front, and set BUGSMITH_PUBLIC_URL",
        );
      }
      log.info({ url: server.url, data: dataDir, version }, "The server started");
      session.print(
        { url: server.url, data: dataDir },
        () => `Bugsmith is at ${server.url}${publicUrl ? `, for ${publicUrl}` : ""}\nIts data is in ${dataDir}`,
      );

      await stopped;
      endAtNextSignal(log);
      log.info({}, "The server is stopping. Another signal ends it at once");
      await Promise.all([server.close(), worker.stop()]);
      log.info({}, "The server stopped");
      // Next keeps timers of its own.
      process.exit(EXIT.done);
    });

  addWorkerCommand(program);

  program
    .command("doctor")
    .description("say what works on this machine, what is missing, and how to get it")
    .action(async (_options: unknown, command: Command) => {
      const config = command.config();
      const session = hasDatabase(config) ? command.open() : null;
      remark("Checking. An engine that lacks a base image pulls it now, which can take minutes.");
      const report = await (session
        ? diagnose(session.context, session.ports, stopSignal())
        : diagnoseMachine(config, createPorts(config), false, stopSignal()));
      if (!report.ok) process.exitCode = EXIT.couldNotRun;
      command.print(report, () => report.checks.map(describeCheck).join("\n"));
    });
}
