import { resolve } from "node:path";
import type { Command } from "commander";
import { plural } from "../../domain/text";
import { importRecords } from "../../services/imports/import";
import type { ImportView } from "../../views/imports";
import { collect, notEmpty } from "../arguments";
import { EXIT, type OpenSession, stopSignal } from "../session";

function describe({ imported, unchanged, rejected, new_candidates, no_source }: ImportView): string {
  return [
    ...rejected.map(({ where, reason }) => `Rejected ${where}: ${reason}`),
    ...no_source.map(
      ({ where }) => `Flagged ${where}: its patch changes only tests, docs or CI, so it can't be the fix.`,
    ),
    `${imported} imported, ${unchanged} unchanged, ${rejected.length} rejected. ${plural(new_candidates, "new candidate")} to triage.`,
  ].join("\n");
}

async function* untilStopped<Item>(items: AsyncIterable<Item>, signal: AbortSignal): AsyncIterable<Item> {
  for await (const item of items) {
    signal.throwIfAborted();
    yield item;
  }
}

export function addImportCommand(program: Command, open: OpenSession): void {
  program
    .command("import")
    .description("import issues and instances as candidates")
    .argument(
      "<paths...>",
      "JSON, JSONL or Parquet files, folders, and zip or tar archives",
      (path, earlier?: string[]) => collect(notEmpty(path), earlier),
    )
    .action(async (paths: string[], _options: unknown, command: Command) => {
      const session = open(command);
      const records = session.ports.importFiles.read(paths.map((name) => ({ name, path: resolve(name) })));
      const result = await importRecords(session.context, untilStopped(records, stopSignal()));
      if (result.imported + result.unchanged === 0) process.exitCode = EXIT.badInput;
      session.print(result, () => describe(result));
    });
}
