import { type Command, stopSignal } from "../../platform";
import { describeCollection } from "../cli/storage-text";
import { requireDatabase } from "../storage/check";
import { collect } from "../storage/collect";
import { createPorts } from "../wiring";

export function addStorageCommands(program: Command): void {
  program
    .command("collect")
    .description("remove what nothing needs any more, as a worker does every hour")
    .option("--dry-run", "only say what would be removed")
    .action(async ({ dryRun = false }: { dryRun?: boolean }, command: Command) => {
      const config = command.config();
      requireDatabase(config, createPorts(config).storage);
      const session = command.open();
      const collection = await collect(session.context, session.ports, { dryRun, signal: stopSignal() });
      session.print(collection, describeCollection);
    });
}
