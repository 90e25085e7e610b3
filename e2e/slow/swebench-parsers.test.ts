import { expect, test } from "vitest";
import { runnerNamed } from "../../server/engine/runners/list";
import { exportedTestId } from "../../server/engine/runners/print-results";
import { REPORT_FILE } from "../../server/engine/runners/runner";
import { Installation } from "../integration/installation";
import { assembled, quietTask } from "../support/assembled";
import { AWKWARD_BUGS } from "../support/awkward-names";
import { missingEngine, missingPython, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { temporaryFile } from "../support/repositories";
import { askSwebench } from "../support/swebench";

const { ports } = new Installation(WITH_ENGINE).open();

const AS_IT_RUNS = `from swebench.harness.utils import make_test_spec
print(json.dumps(make_test_spec(given).eval_script))`;

const AS_IT_READS = `from swebench.harness.grading import get_logs_eval
from swebench.harness.utils import make_test_spec
print(json.dumps(get_logs_eval(make_test_spec(given["row"]), given["log"])[0]))`;

test.concurrent.for(AWKWARD_BUGS)(
  "SWE-bench reads the same tests as Bugsmith in a run of $runner",
  async (each, context) => {
    skipIfMissing(context, missingEngine(each.language) ?? missingPython());
    const { bug, passing, failing } = each.make();
    const { content, workspace_blob, rowWith } = await assembled(ports, { kind: "git", repo: bug.path, fix: bug.fix });
    const { recipe, dockerfile, base_commit } = content;
    expect(recipe.runner).toBe(each.runner);
    const row = rowWith({}, { failToPass: passing, passToPass: [] });

    const sandbox = await ports.sandboxes.pick(recipe.toolchain, false);
    const fetchWorkspace = (path) => ports.blobs.copyTo(workspace_blob, path);
    const [environment, script] = await Promise.all([
      sandbox.build({ recipe, dockerfile, baseCommit: base_commit, fetchWorkspace }, quietTask),
      askSwebench(AS_IT_RUNS, row),
    ]);
    const files = { "gold.patch": row.patch, "eval.sh": script };
    const request = { script: "git apply ../io/gold.patch && exec bash ../io/eval.sh", files, timeoutSeconds: 600 };
    const { log, outputs } = await sandbox.run(environment, request, quietTask);

    const ours = [...runnerNamed(each.runner).parseReport(outputs[REPORT_FILE] ?? "").tests];
    const withStatus = (wanted) => ours.flatMap(([id, { status }]) => (status === wanted ? id : [])).sort();
    expect([withStatus("passed"), withStatus("failed")], log).toEqual([passing.toSorted(), failing]);
    expect(new Set(row.FAIL_TO_PASS).size).toBe(passing.length);
    expect(await askSwebench(AS_IT_READS, { row, log: temporaryFile("log", log) }), log).toEqual({
      ...Object.fromEntries(row.FAIL_TO_PASS.map((id) => [id, "PASSED"])),
      ...Object.fromEntries(failing.map((id) => [exportedTestId(id), "FAILED"])),
    });
  },
);
