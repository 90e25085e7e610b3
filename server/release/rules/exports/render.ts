import { posix } from "node:path";
import type { DatasetRow } from "../../../collect/rules";
import type { Row } from "../../../platform/rules";
import { slugOf } from "../bench";
import { type DownloadRequest, type ExportFormat, folderName } from "../downloads";
import { packed } from "./archive";
import { type Bytes, type FolderEntry, type TaskFile, textEntry } from "./bytes";
import { type CardFacts, datasetCard, filledSplits, splitFile } from "./card";
import { agentSafeHarborTask, harborTask } from "./harbor";
import { parquetFile } from "./parquet";
import { swebenchRepository, swebenchTask } from "./swebench";

const NO_ANSWERS = { patch: "", test_patch: "", hints_text: "", eval_script: "", FAIL_TO_PASS: [], PASS_TO_PASS: [] };
const QUESTION_FILES = ["task.yaml", "problem_statement.md", "Dockerfile"];

/** With no tests.json, SWE-bench refuses the task, where empty lists would let it count any patch as a fix. */
function agentSafeSwebenchTask(row: DatasetRow, dataset: string): TaskFile[] {
  return swebenchTask({ ...row, ...NO_ANSWERS }, dataset).filter(({ path }) =>
    QUESTION_FILES.includes(posix.basename(path)),
  );
}

const TASKS = {
  swebench: { top: swebenchRepository, whole: swebenchTask, safe: agentSafeSwebenchTask },
  harbor: { top: (): TaskFile[] => [], whole: harborTask, safe: agentSafeHarborTask },
};

const entryOf = ({ path, text, executable }: TaskFile): FolderEntry => textEntry(path, text, executable);

/** A withheld row has lost its answers when it is read. */
async function* taskFolders(format: keyof typeof TASKS, { bench, rows, read }: Selection): AsyncGenerator<FolderEntry> {
  const dataset = slugOf(bench.name);
  const { top, whole, safe } = TASKS[format];
  yield* top(dataset).map(entryOf);
  for (const row of rows) {
    const { bugsmith: _passport, ...columns } = await read(row);
    yield* (row.withheld ? safe : whole)(columns as DatasetRow, dataset).map(entryOf);
  }
}

type Item = CardFacts["rows"][number];

/** Some rows of a release, each read only when it is needed. */
export interface Selection<Chosen extends Item = Item> extends CardFacts {
  rows: readonly Chosen[];
  read(row: Chosen): Promise<Row>;
  line(row: Chosen): Promise<Uint8Array>;
}

async function* each<Value>(items: readonly Item[], read: (item: Item) => Promise<Value>): AsyncGenerator<Value> {
  for (const item of items) yield await read(item);
}

function parquetOf({ columns, read }: Selection, rows: readonly Item[]): Bytes {
  return () => parquetFile(columns, each(rows, read));
}

async function* datasetFolder(selection: Selection): AsyncGenerator<FolderEntry> {
  yield textEntry("README.md", datasetCard(selection));
  for (const split of filledSplits(selection.rows)) {
    const rows = selection.rows.filter((row) => row.split === split);
    yield { path: splitFile(split), executable: false, bytes: parquetOf(selection, rows) };
  }
}

export function renderFolder(format: Exclude<ExportFormat, "jsonl">, selection: Selection): AsyncIterable<FolderEntry> {
  return format === "parquet" ? datasetFolder(selection) : taskFolders(format, selection);
}

export function renderFile(
  { format, archive }: Pick<DownloadRequest, "format" | "archive">,
  selection: Selection,
): Bytes {
  if (format === "jsonl") return () => each(selection.rows, selection.line);
  if (format === "parquet" && !archive) return parquetOf(selection, selection.rows);
  return () =>
    packed(
      archive ?? "tar.gz",
      folderName(selection.bench.name, selection.release, format),
      renderFolder(format, selection),
    );
}
