import { resolve } from "node:path";
import { plural } from "../../engine/base";
import { type Command, EXIT, notEmpty, stopSignal, table } from "../../platform";
import { backUp, restore } from "../storage/backup";
import { checkData, requireDatabase, type StorageCheck } from "../storage/check";
import { type Amount, type CollectionView, collect } from "../storage/collect";

function size(bytes: number): string {
  const step = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${(bytes / 1024 ** step).toFixed(step === 0 ? 0 : 1)} ${["B", "kB", "MB", "GB"][step]}`;
}

function describeCollection(collection: CollectionView): string {
  const row = (what: string, { count, bytes }: Amount): string[] => [what, String(count), size(bytes)];
  const removed = table(
    [collection.dry_run ? "WOULD REMOVE" : "REMOVED", "COUNT", "SIZE"],
    [
      row("Images and environments", collection.environments),
      row("Unreferenced blobs", collection.blobs),
      row("Half-written blobs", collection.drafts),
      row("Old job logs", collection.job_logs),
    ],
  );
  const { count, bytes } = collection.waiting;
  const { kept_bytes, budget_bytes, irreplaceable, failed } = collection.environments;
  const isInUse = kept_bytes > Math.max(budget_bytes, irreplaceable.bytes) && failed.length === 0;
  const excess = isInUse ? " Some are in use, or were a moment ago." : "";
  const notes = [
    `That leaves ${size(kept_bytes)} of images and environments, with a budget of ${size(budget_bytes)}.${excess}`,
    ...(irreplaceable.count > 0
      ? [
          `Of those, ${irreplaceable.count} (${size(irreplaceable.bytes)}) must stay, as no health check has shown that they build again.`,
        ]
      : []),
    ...failed.map(({ name, reason }) => `Could not clear ${name}: ${reason}`),
    ...(count > 0
      ? [`${plural(count, "more blob")} (${size(bytes)}) can go once nothing has referred to them for a day.`]
      : []),
  ];
  return `${removed}\n\n${notes.join("\n")}`;
}

const MOST_SHOWN = 50;

const describeContents = ({ blobs, releases }: StorageCheck): string =>
  `the database, ${plural(blobs, "blob")} and ${plural(releases, "release")}`;

function describeProblems({ problems }: StorageCheck): string[] {
  const lines = problems
    .slice(0, MOST_SHOWN)
    .map(({ part, message }) => `✗ ${part === "database" ? "Database: " : ""}${message}`);
  return problems.length > MOST_SHOWN
    ? [...lines, `And ${problems.length - MOST_SHOWN} more, which --json lists.`]
    : lines;
}

function report(command: Command, result: StorageCheck, ifWhole: string, ifNot: string): void {
  if (!result.ok) process.exitCode = EXIT.couldNotRun;
  command.print(result, () => [...describeProblems(result), result.ok ? ifWhole : ifNot].join("\n"));
}

/** Only `collect` opens a session, which would create or migrate the database before the others had looked at it. */
export function addStorageCommands(program: Command): void {
  program
    .command("backup")
    .description("copy the database, its blobs and verified images to a new folder, also while Bugsmith runs")
    .argument("<path>", "the folder to make", notEmpty)
    .option("--no-environments", "leave out images and local environments, even those that may not build again")
    .action(async (path: string, options: { environments: boolean }, command: Command) => {
      const backup = await backUp(command.config(), resolve(path), stopSignal(), options);
      const done = `Backed up ${describeContents(backup)} to ${backup.path}`;
      report(command, backup, done, `${done}, with ${plural(backup.problems.length, "problem")}.`);
    });

  program
    .command("restore")
    .description("verify a backup, and make an empty data folder a copy of it")
    .argument("<path>", "the folder that backup made", notEmpty)
    .action(async (path: string, _options: unknown, command: Command) => {
      const config = command.config();
      const backup = await restore(config, resolve(path), stopSignal());
      const done = `Restored ${describeContents(backup)}, as of ${backup.created_at}, to ${config.dataDir}`;
      report(command, backup, done, `${done}, with ${plural(backup.problems.length, "problem")}.`);
    });

  program
    .command("check")
    .description("check that the database, every blob and every release are whole")
    .action(async (_options: unknown, command: Command) => {
      const config = command.config();
      const result = await checkData(config, stopSignal());
      const found = `${config.dataDir} has ${plural(result.problems.length, "problem")}.`;
      report(command, result, `✓ ${config.dataDir} is whole: ${describeContents(result)}.`, found);
    });

  program
    .command("collect")
    .description("remove what nothing needs any more, as a worker does every hour")
    .option("--dry-run", "only say what would be removed")
    .action(async ({ dryRun = false }: { dryRun?: boolean }, command: Command) => {
      requireDatabase(command.config());
      const session = command.open();
      const collection = await collect(session.context, session.ports, { dryRun, signal: stopSignal() });
      session.print(collection, describeCollection);
    });
}
