import { createPorts } from "../../context";
import { requireDatabase } from "../../services/storage/check";
import { collect } from "../../services/storage/collect";
import { type Command, stopSignal } from "../session";
import { describeCollection } from "../storage-text";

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
