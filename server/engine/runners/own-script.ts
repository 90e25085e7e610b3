import { stripVTControlCharacters } from "node:util";
import { words } from "../base/shell";
import { COMPILE_ERROR } from "../checks/failures/breakage";
import type { TestFailure, TestReport, TestResult } from "../task/test-results";
import { crashFailure, SEVERITY } from "./report-lines";
import { type Execution, IO, REPORT_FILE } from "./runner";

const LIMIT = 20_000;
const MOST_COMPILE_ERRORS = 10;

// Each line that a tool wrote is marked in the report, so nothing that a test prints can pass for a heading.
const HELPERS = String.raw`
log="$BUGSMITH_IO/log"
here=$(pwd -P)
prefix=$(printf '%s/\n' "$here" | cut -b "$(printf '%s/x' "$BUGSMITH_WORKSPACE" | wc -c | tr -d ' ')"-)
worst=0

# Runs the test command with these arguments. Its output goes to $log, and through the script's "show" to people.
run() {
  { tool "$@"; echo $? >"$log.status"; } 2>&1 | tee "$log" | show
  ended=$(cat "$log.status")
  [ "$ended" = 0 ] || worst=$ended
}

# Adds a part to the report: its kind, its test file, and the file that holds its text.
report() {
  { printf '@%s %s %s\n' "$1" "$ended" "$prefix$2"; sed 's/^/|/' "$3"; echo; } >>"$BUGSMITH_IO/out/${REPORT_FILE}"
}

# Undoes the common escapes of a JSON string.
unescape() {
  sed -e 's/\\\\/\\u005c/g; s/\\"/"/g; s/\\t/    /g; s/\\u003c/</g; s/\\u003e/>/g; s/\\u0026/\&/g' -e 's/\\n/\
/g; s/\\u005c/\\/g'
}
`;

/** What a tool wrote for one test file. */
export interface Part {
  kind: string;
  exitCode: number;
  file: string;
  lines: string[];
}

function partsOf(report: string): Part[] {
  const parts: Part[] = [];
  for (const [line] of report.matchAll(/[^\n]+/g)) {
    const [, kind, exitCode, file] = /^@(\w+) (\d+) (.+)/s.exec(line) ?? [];
    if (kind && file) parts.push({ kind, exitCode: Number(exitCode), file, lines: [] });
    else if (line.startsWith("|")) parts.at(-1)?.lines.push(line.slice(1));
  }
  return parts;
}

/** What one part says: its tests by id, or why there are none. */
export interface Reading {
  tests: [id: string, status: TestResult["status"], failure?: Pick<TestFailure, "message" | "output">][];
  compileErrors: string[];
  /** The tool's output as text. */
  log: string;
  /** The tests' program began, so a failure is the file's and not the environment's. */
  started: boolean;
  /** Whether having no tests is a failure. By default, the exit code says. */
  failed?: boolean;
}

const tidy = (text: string): string => stripVTControlCharacters(text.slice(0, LIMIT)).trim();

function addPart(report: TestReport, { file, exitCode }: Part, reading: Reading): void {
  const { tests, compileErrors, log, started, failed = exitCode !== 0 } = reading;
  for (const [id, status, { message = "", output = "" } = {}] of tests) {
    const earlier = report.tests.get(id);
    if (earlier && SEVERITY[earlier.status] >= SEVERITY[status]) continue;
    const failure = { message: tidy(message), output: tidy(output), whileLoading: false };
    report.tests.set(id, { file, status, ...(status === "failed" && { failure }) });
  }
  if (tests.length > 0 || !failed) return;
  const errors = [...new Set(compileErrors)].slice(0, MOST_COMPILE_ERRORS).map((each) => `${COMPILE_ERROR}: ${each}`);
  const crash = crashFailure(log);
  if (errors.length > 0) report.loadFailures.set(file, { ...crash, message: tidy(errors.join("\n")) });
  else report.loadFailures.set(started ? file : "", { ...crash, message: tidy(complaintIn(log) ?? crash.message) });
}

const complaintIn = (log: string): string | undefined =>
  /^(panic:|fatal error:|error:|go:|\[ERROR\]) .+/m.exec(log)?.[0];

/** A compiled language's runner has a shell script, which is given the test files and calls `run` and `report`. */
export function withOwnScript(
  script: string,
  read: (part: Part) => Reading,
  otherFiles: Record<string, string> = {},
): Omit<Execution, "reportInAwk"> {
  return {
    supportFiles: { "tests.sh": `${HELPERS}${script}\nexit "$worst"\n`, ...otherFiles },
    command: (testCommand, testFiles) =>
      `(tool() { ${testCommand} "$@"; }; set -- ${words(testFiles)}; . ${IO}/tests.sh)`,
    parseReport(text) {
      const report: TestReport = { tests: new Map(), loadFailures: new Map() };
      for (const part of partsOf(text)) addPart(report, part, read(part));
      return report;
    },
  };
}
