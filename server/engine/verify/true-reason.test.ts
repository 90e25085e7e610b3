import { expect, it } from "vitest";
import { scratchGit } from "../../../e2e/support/scratch-git";
import { runnerNamed } from "../runners/list";
import { deriveFinding } from "../task/verification";
import { withTrueReason } from "./true-reason";

const PATH = "tests/test_loop.py";
const OFFLINE = "openai.APIConnectionError: Connection error.";
const BROKEN = "KeyError: 'id'";
const testOf = (name: string, heading = "") => `${heading}def test_${name}():\n    assert run("${name}")\n`;
const fileOf = (...tests: string[]) => ["from loop import run\n", ...tests].join("\n\n");

/** Each result holds on both sides, and is a status or a failure's message. */
function miss(before: string, after: string, results: Record<string, string>) {
  const { git, hold } = scratchGit();
  const patch = git(["diff", hold({ [PATH]: before }), hold({ [PATH]: after })]);
  const resultOf = (message: string) =>
    /^(passed|skipped)$/.test(message) ? { status: message } : { status: "failed", failure: { message, output: "" } };
  const tests = Object.entries(results).map(([name, result]) => [
    `${PATH}::test_${name}`,
    { file: PATH, ...resultOf(result) },
  ]);
  const report = { tests: new Map(tests), loadFailures: new Map() };
  const finding = deriveFinding([report], [report], { issue: "", expectedFailure: null });
  const { cause, reason } = withTrueReason(finding, report, {
    runner: runnerNamed("pytest"),
    texts: new Map([[PATH, after]]),
    patch,
  });
  return [cause, reason.match(/(?<=::test_)\w+/g)];
}

const OLD = fileOf(testOf("a"));
const WITH_NEW = `import os\n${fileOf(testOf("a"), testOf("b", "@slow\n"))}`;

it.for([
  [BROKEN, "passed", "passes_without_fix"],
  [OFFLINE, "passed", "passes_without_fix"],
  [OFFLINE, BROKEN, "fails_with_fix"],
  ["passed", OFFLINE, "fails_with_fix"],
  ["passed", "skipped", "no_tests"],
])("with an older test that gives %s, a new one that gives %s is the reason: %s", ([a, b, cause]) => {
  expect(miss(OLD, WITH_NEW, { a, b })).toEqual([cause, ["b"]]);
});

it("a new test that needs the network doesn't hide that the others pass without the fix", () => {
  expect(miss("", WITH_NEW, { a: OFFLINE, b: "passed" })).toEqual(["passes_without_fix", ["b", "a"]]);
});

it("a test that only gets a new case is the fix's", () => {
  const after = fileOf(testOf("a", "@parametrize(1)\n"), testOf("b"));
  expect(miss(OLD, after, { a: BROKEN, b: "passed" })).toEqual(["fails_with_fix", ["a"]]);
});

it("any test may be the fix's where only what they share is changed", () => {
  expect(miss(OLD, `LIMIT = 2\n${OLD}`, { a: BROKEN })).toEqual(["fails_with_fix", ["a"]]);
});
