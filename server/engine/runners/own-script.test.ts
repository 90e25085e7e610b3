import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { matchFailure } from "../checks/failures/match";
import { cargo } from "./cargo";
import { go } from "./go";
import { maven } from "./maven";

const SEEDED = { seed: 1, numRuns: 100 };

const part = (kind, file, text, exitCode = 1) => `@${kind} ${exitCode} ${file}\n${text.replace(/^|(?<=\n)/g, "|")}\n`;
const statuses = ({ tests }) => Object.fromEntries([...tests].map(([id, { status }]) => [id, status]));
const messageOf = ({ tests }) => [...tests.values()][0].failure.message;
const escaped = (text) => text.replace(/[<&"]/g, (character) => `&#${character.charCodeAt(0)};`);

const goTest = (Test, status, Output) =>
  [{ Action: "run" }, { Action: "output", Output }, { Action: status.replace(/p?ed$/, "") }]
    .map((event) => JSON.stringify({ ...event, Test }))
    .join("\n");
const goReport = (...tests) => part("events", "a_test.go", tests.join("\n"));

const cargoTest = (name, status, stdout) =>
  [{ event: "started" }, { event: { passed: "ok", skipped: "ignored" }[status] ?? status, stdout }]
    .map((event) => `{ "type": "test", ${JSON.stringify({ name, ...event }).slice(1)}`)
    .join("\n");
const cargoReport = (...tests) => part("events", "tests/a.rs", tests.join("\n"));

const testCase = (name, content) => `<testcase name="${escaped(name)}" classname="a.ATest">${content}</testcase>`;
const mavenTest = (name, status, output) =>
  testCase(
    name,
    `${{ failed: "<failure/>", skipped: "<skipped/>" }[status] ?? ""}<system-out>${escaped(output)}</system-out>`,
  );
const mavenReport = (...tests) => part("xml", "ATest.java", `<testsuite>${tests.join("\n")}</testsuite>`, 0);

describe.each([
  { name: "go", runner: go, write: goTest, report: goReport, prefix: "a_test.go > " },
  { name: "cargo", runner: cargo, write: cargoTest, report: cargoReport, prefix: "tests/a.rs > " },
  { name: "maven", runner: maven, write: mavenTest, report: mavenReport, prefix: "a.ATest#" },
])("$name's report", ({ runner, write, report, prefix }) => {
  const printed = fc.oneof(
    fc.string(),
    fc.constantFrom("--- PASS: t (0.00s)\n", "test t ... ok\n", `\n${report(write("forged", "passed", ""))}`),
  );
  const results = fc.uniqueArray(
    fc.tuple(fc.stringMatching(/^t[\w/:[\]<>&" ]{0,12}\w$/), fc.constantFrom("passed", "failed", "skipped"), printed),
    { selector: ([name]) => name },
  );
  const written = (tests) => report(...tests.map((each) => write(...each)));

  it("gives each test its whole id and its status, whatever it printed", () => {
    const holds = (tests) => {
      const expected = Object.fromEntries(tests.map(([name, status]) => [prefix + name, status]));
      expect(statuses(runner.parseReport(written(tests)))).toEqual(expected);
    };
    fc.assert(fc.property(results, holds), SEEDED);
  });

  it("invents no pass when it is cut short", () => {
    const holds = (tests, at) => {
      const text = written(tests);
      const cut = Object.entries(statuses(runner.parseReport(text.slice(0, at % text.length))));
      const passed = tests.filter(([, status]) => status === "passed").map(([name]) => prefix + name);
      expect(passed).toEqual(expect.arrayContaining(cut.filter(([, status]) => status === "passed").map(([id]) => id)));
    };
    fc.assert(fc.property(results, fc.nat(), holds), SEEDED);
  });

  it("counts the worse result of a test that is reported twice", () => {
    const text = report(write("t", "failed", ""), write("t", "passed", ""));
    expect(statuses(runner.parseReport(text))).toEqual({ [`${prefix}t`]: "failed" });
  });
});

it.each([
  ["    a_test.go:4: starting\n    a_test.go:9: got 1,\n        want 2\n", "AssertionError: got 1, want 2"],
  ["panic: runtime error: index out of range [recovered]\n", "panic: runtime error: index out of range"],
  [
    "    a_test.go:9: \n        \tError Trace:\t/a_test.go:9\n        \tError:      \tShould be true\n        \tTest:       \tt\n",
    "AssertionError: Should be true",
  ],
])("reads Go's %j", (output, message) => {
  expect(messageOf(go.parseReport(goReport(goTest("t", "failed", output))))).toBe(message);
});

it.each([
  ["\nthread 't' (7) panicked at tests/a.rs:2:1:\nlost\nnote: run with `RUST_BACKTRACE=1`\n", "AssertionError: lost"],
  ["thread 't' panicked at 'assertion failed: ok', src/lib.rs:2:1\n", "AssertionError: assertion failed: ok"],
  ["thread 't' panicked at src/lib.rs:2:1:\nattempt to subtract\n", "panic: attempt to subtract"],
  ['Error: "closed"\n', 'Error: "closed"'],
])("reads Rust's %j", (output, message) => {
  expect(messageOf(cargo.parseReport(cargoReport(cargoTest("t", "failed", output))))).toBe(message);
});

it.each([
  ['<failure type="org.opentest4j.AssertionFailedError" message="lost"/>', "AssertionError: lost"],
  [
    '<error type="a.Loop$StopException" message="a.b">x\nCaused by: java.io.IOException: no c.d</error>',
    "StopException: a.b\nIOException: no c.d",
  ],
])("reads Surefire's %s", (problem, message) => {
  expect(messageOf(maven.parseReport(mavenReport(testCase("t", problem))))).toBe(message);
});

it("reads a Rust test that prints the start of a panic again and again", () => {
  const output = "thread 't' panicked at 'a\n".repeat(150_000) + "thread 't' panicked at 'a', ".repeat(20_000);
  expect(messageOf(cargo.parseReport(cargoReport(cargoTest("t", "failed", output))))).toBe("panic: t failed");
});

it("gives each Go test the error of its first subtest that has one, among very many", () => {
  const subtests = Array.from({ length: 30_000 }, (_, index) =>
    goTest(`t/a/${index}`, "failed", `  a.go:1: no ${index}\n`),
  );
  const report = go.parseReport(goReport(goTest("t", "failed", ""), subtests.join("\n")));
  expect([report.tests.size, messageOf(report)]).toEqual([30_001, "AssertionError: no 0"]);
});

it("takes a Java class whose set-up fails for a file that did not load", () => {
  const report = maven.parseReport(mavenReport(testCase("", '<error type="a.NoDockerException" message="none"/>')));
  expect(report.tests.size).toBe(0);
  expect(report.loadFailures.get("ATest.java").message).toBe("NoDockerException: none");
});

it.each([
  [go, '{"Action":"build-output","Output":"./a_test.go:5:2: undefined: PinnedTurn\\n"}', "undefined: PinnedTurn"],
  [cargo, "error[E0425]: cannot find function `pin`\n --> tests/a.rs:3:5", "cannot find function `pin`"],
  [maven, "[ERROR] /A.java:[5,2] cannot find symbol\n  symbol:   class Pin", "cannot find symbol: class Pin"],
])("takes a compile error for the bug only where the issue quotes it (%#)", (runner, log, said) => {
  const failure = runner.parseReport(part("log", "a", log)).loadFailures.get("a");
  expect(failure.message).toBe(`CompileError: ${said}`);
  const verdictFor = (issue) => matchFailure(failure, { issue, expectedFailure: null }).verdict;
  expect([verdictFor("Turns are lost."), verdictFor(`The build says ${said}`)]).toEqual(["mismatch", "matched"]);
});

it.each([
  [go, "go: go.mod requires go >= 1.30"],
  [cargo, "error: no matching package named `hex` found"],
  [maven, "[ERROR] Cannot access central in offline mode"],
])("blames the whole run where the tool can't start (%#)", (runner, log) => {
  expect(runner.parseReport(part("log", "a", log)).loadFailures.get("").message).toBe(log);
});
