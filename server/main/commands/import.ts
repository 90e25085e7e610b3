import { basename, resolve } from "node:path";
import { type ImportView, importRecords, readPaths } from "../../collect";
import { plural, Refusal } from "../../engine/base";
import { finishGrading, importBoard, listSubmissions, type SubmissionView } from "../../grade";
import {
  type Command,
  type Context,
  collect,
  EXIT,
  findJob,
  finishWork,
  notEmpty,
  remark,
  type Session,
  stopSignal,
  wholeNumber,
} from "../../platform";
import { importSheetAt } from "../../review";
import { describeControl } from "./publish";

/** Workbooks count too, so that they are told how to become CSV. */
const isSheet = (path: string): boolean => /\.(csv|tsv|xlsx?|ods|numbers)$/i.test(path);

function describe(
  { imported, unchanged, rejected, new_candidates, no_source, releases }: ImportView,
  hasBugs: boolean,
): string {
  return [
    ...rejected.map(({ where, reason }) => `Rejected ${where}: ${reason}`),
    ...no_source.map(
      ({ where }) => `Flagged ${where}: its patch changes only tests, docs or CI, so it can't be the fix.`,
    ),
    ...releases.map(({ name, job_id }) =>
      job_id === null
        ? `Release ${name} was here already.`
        : `Imported release ${name}. It was verified and reviewed elsewhere; only its controls run here.`,
    ),
    `${imported} imported, ${unchanged} unchanged, ${rejected.length} rejected.` +
      (hasBugs && (new_candidates > 0 || releases.length === 0)
        ? ` ${plural(new_candidates, "new candidate")} to triage.`
        : ""),
  ].join("\n");
}

async function* untilStopped<Item>(items: AsyncIterable<Item>, signal: AbortSignal): AsyncIterable<Item> {
  for await (const item of items) {
    signal.throwIfAborted();
    yield item;
  }
}

async function addSheet(context: Context, path: string, result: ImportView): Promise<void> {
  try {
    const { imported, unchanged, rejected, columns } = await importSheetAt(context, path);
    const read = columns.flatMap(({ title, read_as }) => (read_as ? `"${title}" as ${read_as}` : []));
    const advice = "To say what its columns hold, use `bugsmith quality import`";
    remark(`Read ${basename(path)} as a label sheet${read.length > 0 ? `: ${read.join(", ")}` : `. ${advice}`}.`);
    result.imported += imported;
    result.unchanged += unchanged;
    result.rejected = result.rejected.concat(rejected);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    result.rejected.push({ where: path, reason: error.message });
  }
}

export function addImportCommand(program: Command): void {
  program
    .command("import")
    .description(
      "import a release that Bugsmith exported, issues and instances as candidates, label sheets as reviews, or results",
    )
    .argument(
      "<paths...>",
      "JSON, JSONL or Parquet files, folders, zip or tar archives, and CSV label sheets",
      (path, earlier?: string[]) => collect(notEmpty(path), earlier),
    )
    .option("--board <name>", "read them as results that were graded elsewhere, onto this board", notEmpty)
    .option("--name <system>", "with --board, for a file that names no system (default: the file's name)", notEmpty)
    .option("--total <count>", "with --board, how many instances were run, for a report that doesn't say", wholeNumber)
    .action(
      async (
        paths: string[],
        { board, name, total }: { board?: string; name?: string; total?: number },
        command: Command,
      ) => {
        if ((name || total) && !board)
          throw new Refusal("bad_input", `${name ? "--name" : "--total"} is for results, and needs --board.`);
        const session = command.open("create");
        if (board) return importBoard(session, paths, { board, system: name, total });
        const bugs = paths.filter((path) => !isSheet(path));
        const records = readPaths(bugs.map((name) => ({ name, path: resolve(name) })));
        const result = await importRecords(session.context, untilStopped(records, stopSignal()));
        for (const path of paths.filter(isSheet)) await addSheet(session.context, path, result);
        const couldRun = await finishReleases(session, result);
        if (!couldRun) process.exitCode = EXIT.couldNotRun;
        else if (result.imported + result.unchanged === 0) process.exitCode = EXIT.badInput;
        session.print(result, () => describe(result, bugs.length > 0));
      },
    );
}

/**
 * Fetches the code of each new release and grades its controls. A release whose job fails moves to the rejected.
 * False if one failed for a cause that is not the file's.
 */
async function finishReleases(session: Session, result: ImportView): Promise<boolean> {
  const { context } = session;
  let couldRun = true;
  for (const release of [...result.releases]) {
    const { name, where, instances, job_id } = release;
    if (job_id === null) continue;
    await finishWork(session, [findJob(context, job_id).batch], () => [findJob(context, job_id).progress]);
    const { state, cause, error } = findJob(context, job_id);
    if (state === "done") {
      const controls = (): SubmissionView[] => listSubmissions(context, name, true);
      await finishGrading(
        session,
        controls().map(({ id }) => id),
      );
      for (const control of controls().reverse()) remark(describeControl(control));
      continue;
    }
    result.imported -= instances;
    result.releases = result.releases.filter((each) => each !== release);
    result.rejected.push({ where, reason: `release ${name} was not added. ${error}` });
    couldRun &&= cause === "bad_input";
  }
  return couldRun;
}
