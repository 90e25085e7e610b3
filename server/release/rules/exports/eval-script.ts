import { sha256, word } from "../../../engine/base";
import { LEAVE_AGENTS_PATH } from "../../../engine/languages";
import { exportedTestId, IO_FOLDER, printResults, REPORT_PATH, runnerNamed } from "../../../engine/runners";
import { EXPORT_DUMMY_KEYS, setAsideAfterwards, TEST_VARIABLES, testCommand } from "../../../engine/scripts";
import type { RequiredTests, Suite, VersionContent } from "../../../engine/task";
import { describeLeftOut, NO_SUITE, withRelatedTests, withSuiteFiles } from "../../../engine/task";

// SWE-bench finds its markers anywhere in a script, and drops these lines from it.
const CONFUSES_HARNESS = />>>>> |^(#!\/bin\/bash|set -uxo pipefail)$/m;

function writeFile(name: string, text: string): string {
  // The text is untrusted, and can't hold its own hash.
  const end = `END_${sha256(text).slice(0, 16)}`;
  const [tool, body] = CONFUSES_HARNESS.test(text)
    ? ["base64 -d", Buffer.from(text).toString("base64").replace(/.{76}/g, "$&\n")]
    : ["cat", text];
  return `${tool} >${word(`${IO_FOLDER}/${name}`)} <<'${end}'\n${body.replace(/\n?$/, "\n")}${end}`;
}

/** Some runners begin the report anew, so what it holds so far is kept aside. */
function runAlso(script: string): string[] {
  const earlier = `${IO_FOLDER}/earlier-report`;
  return [
    `cat ${REPORT_PATH} >${earlier}; : >${REPORT_PATH}`,
    `sh ${IO_FOLDER}/${script} </dev/null >>${IO_FOLDER}/console 2>&1`,
    `{ echo; cat ${earlier}; } >>${REPORT_PATH}`,
  ];
}

const resultLines = (status: string, ids: readonly string[]): string =>
  ids.map((id) => `[${status}] ${exportedTestId(id)}\n`).join("");

const PRINT_RESULTS = `LC_ALL=C awk -f ${IO_FOLDER}/print-results.awk ${REPORT_PATH}`;

/** As in grading, only a failure of the bug's own tests counts at once. Both harnesses give up after half an hour. */
const STOP_UNLESS_IN_DOUBT = [
  `${PRINT_RESULTS} >${IO_FOLDER}/results`,
  `LC_ALL=C grep -aqxFf ${IO_FOLDER}/bug-is-there ${IO_FOLDER}/results && break`,
  `LC_ALL=C grep -aqvxFf ${IO_FOLDER}/results ${IO_FOLDER}/all-is-well && [ $SECONDS -lt 800 ] || break`,
];

/** Sets aside what grading does, runs the official tests, and prints each result between SWE-bench's markers. */
export function evalScript(
  stored: VersionContent,
  testPatch: string,
  goldPatch: string,
  { failToPass, passToPass }: RequiredTests,
  suite: Suite = NO_SUITE,
): string {
  const { recipe, base_commit, test_files } = withRelatedTests(stored);
  const { test_patch_paths } = withSuiteFiles(
    stored,
    suite.parts.flatMap(({ files }) => files),
  );
  const suiteScripts = suite.parts.map(
    ({ files }, index) => [`suite-${index + 1}.sh`, testCommand(recipe, files, false)] as const,
  );
  const setAside = setAsideAfterwards({ ...stored, test_files, test_patch_paths }, goldPatch);
  const files = {
    ...setAside.files,
    ...runnerNamed(recipe.runner).supportFiles,
    "print-results.awk": printResults(runnerNamed(recipe.runner)),
    "run.sh": testCommand(recipe, test_files, true),
    ...Object.fromEntries(suiteScripts),
    "bug-is-there": resultLines("FAILED", failToPass),
    "all-is-well": resultLines("PASSED", [...failToPass, ...passToPass]),
    ...(testPatch !== "" && { "tests.patch": testPatch }),
  };
  const variables = Object.entries(TEST_VARIABLES).map(([name, value]) => `${name}=${value}`);
  return [
    "#!/bin/bash",
    ...(suite.files_left_out_for_time > 0 ? [`# ${describeLeftOut(suite.files_left_out_for_time)}`] : []),
    "set +x",
    "cd /testbed",
    LEAVE_AGENTS_PATH,
    `export ${variables.join(" ")}`,
    EXPORT_DUMMY_KEYS,
    // Python would import what an agent left there.
    `rm -rf ${IO_FOLDER}/*; mkdir -p ${IO_FOLDER}/out`,
    ...Object.entries(files).map(([name, text]) => writeFile(name, text)),
    setAside.command,
    // From the base commit, as an agent may have made commits of its own.
    ...test_patch_paths.map(
      (path) =>
        `rm -rf -- ${word(path)}; git --literal-pathspecs checkout -q ${word(base_commit)} -- ${word(path)} 2>/dev/null`,
    ),
    ...(testPatch === "" ? [] : [`git apply --whitespace=nowarn ${IO_FOLDER}/tests.patch || exit 1`]),
    "echo '>>>>> Start Test Output'",
    "for run in 1 2 3; do",
    `: >${REPORT_PATH}`,
    // Through a file, as a process that a test leaves behind would hold a pipe open.
    `sh ${IO_FOLDER}/run.sh </dev/null >${IO_FOLDER}/console 2>&1`,
    ...suiteScripts.flatMap(([name]) => runAlso(name)),
    // Nothing that a test prints can then pass for a result or a marker.
    String.raw`tr '\r' '\n' <${IO_FOLDER}/console | LC_ALL=C sed 's/^/| /; s/>>>>> />>>>>_/g'; echo`,
    ...STOP_UNLESS_IN_DOUBT,
    "done",
    PRINT_RESULTS,
    "echo '>>>>> End Test Output'",
    "",
  ].join("\n");
}
