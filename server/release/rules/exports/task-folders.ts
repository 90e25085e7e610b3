import { posix } from "node:path";
import type { DatasetRow } from "../../../collect/rules";
import type { Row } from "../../../platform/rules";
import { type FolderEntry, type TaskFile, textEntry } from "./bytes";
import { agentSafeHarborTask, harborTask } from "./harbor";
import { swebenchRepository, swebenchTask } from "./swebench";

const NO_ANSWERS = { patch: "", test_patch: "", hints_text: "", eval_script: "", FAIL_TO_PASS: [], PASS_TO_PASS: [] };
const QUESTION_FILES = ["task.yaml", "problem_statement.md", "Dockerfile"];

/** With no tests.json, SWE-bench refuses the task, where empty lists would let it count any patch as a fix. */
function agentSafeSwebenchTask(row: DatasetRow): TaskFile[] {
  return swebenchTask({ ...row, ...NO_ANSWERS }).filter(({ path }) => QUESTION_FILES.includes(posix.basename(path)));
}

const TASKS = {
  swebench: { top: () => swebenchRepository(), whole: swebenchTask, safe: agentSafeSwebenchTask },
  harbor: { top: () => [], whole: harborTask, safe: agentSafeHarborTask },
};

const entryOf = ({ path, text, executable }: TaskFile): FolderEntry => textEntry(path, text, executable);

/** A withheld row has lost its answers before it comes here. */
export async function* taskFolders(
  format: keyof typeof TASKS,
  tasks: AsyncIterable<{ row: Row; withheld: boolean }>,
): AsyncGenerator<FolderEntry> {
  const { top, whole, safe } = TASKS[format];
  yield* top().map(entryOf);
  for await (const { row, withheld } of tasks) {
    const { bugsmith: _passport, ...columns } = row;
    yield* (withheld ? safe : whole)(columns as DatasetRow).map(entryOf);
  }
}
