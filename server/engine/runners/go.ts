import { z } from "zod";
import { squeezeSpaces } from "../base/text";
import type { TestResult } from "../task/test-results";
import { type Part, type Reading, withOwnScript } from "./own-script";
import { goDialect } from "./planted/compiled";
import { jsonLine } from "./report-lines";
import type { Runner } from "./runner";
import { SEED_GO } from "./seeds";

const SEPARATOR = " > ";

// Go runs packages, not files, so the names of a file's tests are read from it.
const SCRIPT = String.raw`
show() {
  sed -E -e '/^\{"/!b' -e '/"Output":"/!d' -e 's/.*"Output":"//; s/(\\n)?"(,"[A-Za-z]+":"[^"]*")*\}$//' | unescape
}

${SEED_GO}
for file; do
  BUGSMITH_TESTS=$(sed -n -E 's/^func ((Test|Example|Fuzz)[^ (]*)\(.*/\1/p' "./$file" | grep -v -x TestMain)
  # The methods of a suite are run by a test in another file.
  if [ -z "$BUGSMITH_TESTS" ] && grep -q -E '^func \([^)]*\) Test' "./$file"; then BUGSMITH_TESTS='Test.*'; fi
  [ -n "$BUGSMITH_TESTS" ] || continue
  export BUGSMITH_TESTS
  run -json -count=1 -exec "sh '$BUGSMITH_IO/go-exec.sh'" "./$(dirname "./$file")"
  report events "$file" "$log"
done`;

// A panic ends the whole program, so then each test gets a process, and a result, of its own.
const EXEC = String.raw`
together="$BUGSMITH_IO/together"
"$@" "-test.run=^($(printf '%s' "$BUGSMITH_TESTS" | tr '\n' '|'))\$" >"$together" 2>&1
status=$?
if [ "$status" -le 1 ]; then cat "$together"; exit "$status"; fi
set -f
for name in $BUGSMITH_TESTS; do "$@" "-test.run=^$name\$"; done
exit 1
`;

const eventSchema = z.object({ Action: z.string(), Test: z.string().optional(), Output: z.string().default("") });

const ENDINGS = new Map<string, TestResult["status"]>([
  ["pass", "passed"],
  ["fail", "failed"],
  ["skip", "skipped"],
]);

/** Go doesn't tell a logged line from a reported error, so the last is taken, unless it panicked or testify speaks. */
function messageOf(output: string): string | undefined {
  const panic = /^(?:panic|fatal error): (.+)/m.exec(output)?.[1];
  if (panic) return `panic: ${panic.replace(/ \[recovered.*/, "")}`;
  const entries = output.split(/^ +[^\s:]+\.go:\d+: ?/m).slice(1);
  const entry = entries.find((each) => each.includes("Error Trace:")) ?? entries.at(-1);
  if (entry === undefined) return undefined;
  const said = entry.split(/\n(?! )/, 1)[0] ?? "";
  return `AssertionError: ${squeezeSpaces(
    said
      .split(/\tError: +\t/)
      .at(-1)
      ?.replace(/\tTest: +\t.*/, "") ?? "",
  )}`;
}

const parentOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf("/")));

function read({ file, lines }: Part): Reading {
  const tests = new Map<string, { status?: TestResult["status"]; output: string }>();
  let log = "";
  for (const line of lines) {
    const { Action, Test, Output } = jsonLine(line, eventSchema) ?? { Action: "output", Output: `${line}\n` };
    log += Output;
    if (Test === undefined) continue;
    if (Action === "run" && !tests.has(Test)) tests.set(Test, { output: "" });
    const test = tests.get(Test);
    if (!test) continue;
    if (!/^ *(===|---) [A-Z]+/.test(Output)) test.output += Output;
    if (test.status !== "failed") test.status = ENDINGS.get(Action) ?? test.status;
  }

  // A test that began and never ended was running when its process died.
  const failed = [...tests].filter(([, { status = "failed" }]) => status === "failed");
  const ofFirstSubtest = new Map<string, string>();
  for (const [name, { output }] of failed.filter(([, { output }]) => output)) {
    for (let above = parentOf(name); above && !ofFirstSubtest.has(above); above = parentOf(above)) {
      ofFirstSubtest.set(above, output);
    }
  }
  const failureOf = (name: string, own: string): { message: string; output: string } => {
    // A subtest's error is printed only under it, and its panic only under the test at the top.
    const inner = ofFirstSubtest.get(name) ?? "";
    const outer = name.includes("/") ? (tests.get(name.split("/")[0] ?? "")?.output ?? "") : "";
    const output = [own, inner, /^panic: /m.test(outer) && !messageOf(own) ? outer : ""].join("");
    return { message: messageOf(output) ?? `AssertionError: ${squeezeSpaces(output) || `${name} failed`}`, output };
  };
  return {
    tests: [...tests].map(([name, { status = "failed", output }]) => [
      file + SEPARATOR + name,
      status,
      status === "failed" ? failureOf(name, output) : undefined,
    ]),
    compileErrors: Array.from(log.matchAll(/^[^\s:]+\.go:\d+:\d+: (.+)/gm), ([, error = ""]) => error),
    log,
    started: /^FAIL\t\S+\t[\d.]+s$/m.test(log),
  };
}

const REPORT_IN_AWK = String.raw`
/^\|[{]/ && (name = field($0, "Test")) != "" {
  id = file " > " name
  action = field($0, "Action")
  if (action == "run") began(id)
  if (id in worst) ended(id, action == "pass" ? PASSED : action == "skip" ? SKIPPED : action == "fail" ? FAILED : 0)
}`;

export const go: Runner = {
  name: "go",
  label: "Go",
  language: "go",
  detection: { usual: true },
  ...withOwnScript(SCRIPT, read, { "go-exec.sh": EXEC }),
  reportInAwk: REPORT_IN_AWK,
  // Any test file of a package is compiled into its tests, and may bring a TestMain.
  ownPaths: ["*_test.go"],
  dialect: goDialect,
  reach: {
    parts: [
      /\bimport\s*(?:\([^)]{0,4000}|[\w.]{0,40}\s*)"(testing)"/g,
      /"-{0,2}(test\.(?:v|run|count|timeout))\b[^"]*"/g,
    ],
  },
};
