import { stringify } from "yaml";
import type { DatasetRow } from "../../../collect/rules";
import { plainFile, scriptFile, type TaskFile } from "./bytes";
import { escaped } from "./jsonl";

// PyYAML would read a bare date, `no` or `1e5` as something other than text.
const yaml = (value: object): string =>
  stringify(value, {
    defaultStringType: "QUOTE_DOUBLE",
    defaultKeyType: "PLAIN",
    doubleQuotedAsJSON: true,
    lineWidth: 0,
  })
    // It refuses some characters that JSON leaves bare.
    .replace(/[\u007f-\u009f\u2028\u2029\ufffe\uffff]/g, escaped);

/** The files at the top of SWE-bench's task repository. */
export const swebenchRepository = (dataset: string): TaskFile[] => [
  plainFile("sweb.yaml", yaml({ datasets: [dataset], splits: ["train", "test"] })),
];

/** One task's folder in it. */
export function swebenchTask(row: DatasetRow, dataset: string): TaskFile[] {
  const { patch, test_patch, problem_statement, hints_text, FAIL_TO_PASS, PASS_TO_PASS, eval_script, ...rest } = row;
  const { dockerfile, ...about } = rest;
  const folder = `tasks/${row.instance_id}`;
  return [
    plainFile(`${folder}/task.yaml`, yaml({ ...about, datasets: [dataset] })),
    plainFile(`${folder}/tests.json`, `${JSON.stringify({ FAIL_TO_PASS, PASS_TO_PASS }, null, 2)}\n`),
    plainFile(`${folder}/problem_statement.md`, problem_statement),
    ...(hints_text === "" ? [] : [plainFile(`${folder}/hints.md`, hints_text)]),
    plainFile(`${folder}/gold.patch`, patch),
    plainFile(`${folder}/test.patch`, test_patch),
    scriptFile(`${folder}/eval.sh`, eval_script),
    plainFile(`${folder}/Dockerfile`, dockerfile),
  ];
}
