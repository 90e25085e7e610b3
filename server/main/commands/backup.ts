import { resolve } from "node:path";
import { plural } from "../../engine/base";
import { type Command, EXIT, notEmpty, stopSignal } from "../../platform";
import { describeContents, describeProblems } from "../cli/storage-text";
import { backUp } from "../storage/backup";
import { checkData } from "../storage/check";
import { restore } from "../storage/restore";
import type { CheckView } from "../views/storage";
import { createPorts } from "../wiring";

function report(command: Command, result: CheckView, ifWhole: string, ifNot: string): void {
  if (!result.ok) process.exitCode = EXIT.couldNotRun;
  command.print(result, () => [...describeProblems(result), result.ok ? ifWhole : ifNot].join("\n"));
}

/** None of these opens a session, which would create or migrate the database before they had looked at it. */
export function addBackupCommands(program: Command): void {
  program
    .command("backup")
    .description("copy the database, its blobs and verified images to a new folder, also while Bugsmith runs")
    .argument("<path>", "the folder to make", notEmpty)
    .option("--no-environments", "leave out images and local environments, even those that may not build again")
    .action(async (path: string, options: { environments: boolean }, command: Command) => {
      const config = command.config();
      const backup = await backUp(config, createPorts(config).storage, resolve(path), stopSignal(), options);
      const done = `Backed up ${describeContents(backup)} to ${backup.path}`;
      report(command, backup, done, `${done}, with ${plural(backup.problems.length, "problem")}.`);
    });

  program
    .command("restore")
    .description("verify a backup, and make an empty data folder a copy of it")
    .argument("<path>", "the folder that backup made", notEmpty)
    .action(async (path: string, _options: unknown, command: Command) => {
      const config = command.config();
      const backup = await restore(config, createPorts(config).storage, resolve(path), stopSignal());
      const done = `Restored ${describeContents(backup)}, as of ${backup.created_at}, to ${config.dataDir}`;
      report(command, backup, done, `${done}, with ${plural(backup.problems.length, "problem")}.`);
    });

  program
    .command("check")
    .description("check that the database, every blob and every release are whole")
    .action(async (_options: unknown, command: Command) => {
      const config = command.config();
      const result = await checkData(config, createPorts(config).storage, stopSignal());
      const found = `${config.dataDir} has ${plural(result.problems.length, "problem")}.`;
      report(command, result, `✓ ${config.dataDir} is whole: ${describeContents(result)}.`, found);
    });
}
