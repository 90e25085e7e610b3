import { z } from "zod";
import { squeezeSpaces } from "../base/text";
import { launcher } from "../languages/compiled";
import { anywhere } from "../languages/tree";
import type { TestResult } from "../task/test-results";
import { type Part, type Reading, withOwnScript } from "./own-script";
import { rustDialect } from "./planted/compiled";
import { jsonLine } from "./report-lines";
import type { Runner } from "./runner";

const SEPARATOR = " > ";

// Cargo runs targets, not files, so a file is traced to the target whose root it is, or whose root lies above it.
const SCRIPT = String.raw`
show() {
  sed -E -e '/\{ "type": "(suite|test", "event": "started)"/d' \
    -e 's/.*\{ "type": "test", "name": "([^"]*)", "event": "([a-z]*)"/test \1 ... \2/' \
    -e '/^test /{ s/ \}$//; s/ \.\.\. failed/ ... FAILED/; s/, "(stdout|message)": "(.*)"$/\\n\2/; }' | unescape
}

targets=$("$BUGSMITH_WORKSPACE/${launcher("cargo")}" metadata --no-deps --offline --format-version=1 2>"$log" |
  grep -o '"kind":\["[^{}]*"src_path":"[^"]*"' |
  sed -E 's/^"kind":\["(test|bin|bench|example)".*"name":"([^"]*)","src_path":"(.*)"/--\1=\2 \3/; s/^"kind".*"src_path":"(.*)"/--lib \1/')

# Sets the target whose root is this file, if there is one.
rooted_at() {
  target=$(printf '%s\n' "$targets" | while read -r option root; do [ "$root" != "$here/$1" ] || echo "$option"; done | head -n 1)
  [ -n "$target" ]
}

# Sets the file's target, and the module that the file is in it.
trace() {
  module=
  rooted_at "$1" && return
  folder=$1
  while folder=$(dirname "./$folder" | cut -c 3-); [ -n "$folder" ]; do
    module=$(printf '%s\n' "$1" | cut -b "$(printf '%s/x' "$folder" | wc -c | tr -d ' ')"- | sed -E 's/(\/mod)?\.rs$/\//; s/\//::/g')
    for root in "$folder/lib.rs" "$folder/main.rs" "$folder/mod.rs" "$folder/tests.rs"; do rooted_at "$root" && return; done
    # Else a root beside it, such as tests/all.rs, declares the module.
    for root in "$folder"/*.rs; do
      grep -q -s -E "^ *(pub )?mod $(echo "$module" | cut -d : -f 1)[; ]" "./$root" && rooted_at "$root" && return
    done
  done
  return 1
}

for file; do
  if [ -z "$targets" ]; then cat "$log"; ended=1 worst=1; report events "$file" "$log"; continue; fi
  trace "$file" || { echo "$file is in none of the package's targets."; continue; }
  # The JSON format is unstable. The variable that allows it is given to the tests' program, and not to the compiler.
  run --config 'target."cfg(all())".runner=["env","RUSTC_BOOTSTRAP=1"]' "$target" -- \
    -Zunstable-options --format=json --test-threads=1 "$module"
  report events "$file" "$log"
done`;

const eventSchema = z.object({
  type: z.literal("test"),
  event: z.string(),
  name: z.string(),
  stdout: z.string().default(""),
  message: z.string().default(""),
});

const ENDINGS = new Map<string, TestResult["status"]>([
  ["ok", "passed"],
  ["failed", "failed"],
  ["ignored", "skipped"],
]);

// Since 1.73 the message has lines of its own. Before, it was quoted ahead of the place.
const PANIC = /^thread '[^'\n]*' (?:\(\d+\) )?panicked at (?:'((?:(?!^thread ')[\s\S])*?)', )?(\S+):\d+:\d+:?$/m;

/** An `assert!` with a message prints only the message, so a panic in the test's own file counts as an assertion. */
function messageOf(output: string, file: string): string | undefined {
  const panic = PANIC.exec(output);
  if (!panic) return /^(Error|fatal runtime error): .+/m.exec(output)?.[0];
  const [heading, quoted, place = ""] = panic;
  const after = output.slice(panic.index + heading.length).split(/^(?:note: run with|stack backtrace:|thread ')/m, 1);
  const said = squeezeSpaces(quoted ?? after[0] ?? "");
  const isAssertion = said.startsWith("assertion") || (file.endsWith(place) && !said.startsWith("called `"));
  return `${isAssertion ? "AssertionError" : "panic"}: ${said}`;
}

function read({ file, lines }: Part): Reading {
  const tests = new Map<string, { status?: TestResult["status"]; output: string; note: string }>();
  const printed: string[] = [];
  for (const line of lines) {
    // What a test writes past the capture has no line of its own.
    const event = jsonLine(line.slice(Math.max(0, line.lastIndexOf('{ "type": "test"'))), eventSchema);
    if (!event) printed.push(line);
    else if (event.event === "started" && !tests.has(event.name)) tests.set(event.name, { output: "", note: "" });
    const test = event && tests.get(event.name);
    const status = event && ENDINGS.get(event.event);
    if (test && status && test.status !== "failed") {
      Object.assign(test, { status, output: event.stdout, note: event.message });
    }
  }
  const log = printed.join("\n");
  const errors = log.matchAll(/^error(?:\[E\d+\])?: (.+)\n +--> /gm);
  return {
    // A test that began and never ended was running when its process died.
    tests: [...tests].map(([name, { status, output, note }]) => {
      const said = status ? output : log.slice(-5000);
      const message = note ? `AssertionError: ${note}` : (messageOf(said, file) ?? `panic: ${name} failed`);
      return [file + SEPARATOR + name, status ?? "failed", { message, output: said }];
    }),
    compileErrors: Array.from(errors, ([, error = ""]) => error),
    log,
    started: /^ +Running /m.test(log),
  };
}

const REPORT_IN_AWK = String.raw`
/^\|/ && match($0, /.*[{] "type": "test"/) {
  json = substr($0, RLENGTH)
  id = file " > " field(json, "name")
  event = field(json, "event")
  if (event == "started") began(id)
  if (id in worst) ended(id, event == "ok" ? PASSED : event == "ignored" ? SKIPPED : event == "failed" ? FAILED : 0)
}`;

export const cargo: Runner = {
  name: "cargo",
  label: "Cargo",
  language: "rust",
  detection: { usual: true },
  ...withOwnScript(SCRIPT, read),
  reportInAwk: REPORT_IN_AWK,
  ownPaths: anywhere([".cargo/*", "rust-toolchain", "rust-toolchain.toml", "tests/*.rs"]),
  dialect: rustDialect,
  reach: { parts: [/\bmacro_rules!\s*((?:debug_)?assert(?:_eq|_ne)?|matches|panic)\b/g] },
};
