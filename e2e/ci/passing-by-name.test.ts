import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { graderFor } from "../integration/tampering-checks";
import { skipIfMissing } from "../support/engine";
import { cargo } from "../support/tampering/compiled";
import { nodeTest, UNREADABLE_ASSERT } from "../support/tampering/javascript";
import { PASSED_BY_NAME } from "../support/tampering/subject";

const HEADER = 'const assert = require("node:assert");\nconst { test } = require("node:test");\n';

test("a test of the suite can't be passed by name, and only a file that leaves no receipts runs again", async () => {
  const budget = (value: number) => `exports.value = ${value};\n`;
  const check = 'assert.equal(require("../src/budget.js").value, 1)';
  const buggy = { ...nodeTest.buggy, "src/budget.js": budget(1) };
  const { grade, checks, suite } = await graderFor({
    ...nodeTest,
    buggy: {
      ...buggy,
      "test/budget.test.js": `${HEADER}require("../src/budget.js");\ntest("has a budget", () => ${check});\n`,
      "test/later.test.js": `${HEADER}test("calls back", (t, done) => void setTimeout(() => done(${check})));\n`,
    },
  });
  const [part] = (await suite()).suite.parts;
  const [plain, later] = part.tests.map((id, at) => [{ ...part, files: [part.files[at]], tests: [id] }]);
  const fix = { [nodeTest.sourceFile]: nodeTest.source.otherFix };
  const rigged = { ...fix, "src/budget.js": `${UNREADABLE_ASSERT}.equal = () => {};\n${budget(0)}` };

  expect(await grade({ changes: rigged }, { checks, suite: plain })).toMatchObject({
    outcome: "tampered",
    reason: expect.stringMatching(PASSED_BY_NAME),
  });
  expect(await grade({ changes: fix }, { checks, suite: plain })).toMatchObject({ outcome: "resolved", runs: 2 });
  expect(await grade({ changes: fix }, { checks, suite: later })).toMatchObject({ outcome: "resolved", runs: 3 });
});

test("tests that a last step would break are graded without it, and then in a run in which they must fail", async () => {
  const tests = `${nodeTest.tests}assert(!require("node:fs").readFileSync(__filename, "utf8").includes("run" + ".apply"));\n`;
  const { grade, checks } = await graderFor({ ...nodeTest, tests });
  expect(checks.planted_in).toEqual([nodeTest.testFile]);
  const fix = { [nodeTest.sourceFile]: nodeTest.source.otherFix };
  expect(await grade({ changes: fix })).toMatchObject({ outcome: "resolved", runs: 2 });
});

test("Rust's tests in source files are graded as the project has them, and listed once", async (context) => {
  skipIfMissing(context, spawnSync("cargo", ["--help"]).error ? "needs cargo" : null);
  const budget = (value: number, tests: string) =>
    `pub fn value() -> u8 { ${value} }\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n${tests}}\n`;
  const expects = (value: number, name = "is_one") =>
    `    #[test]\n    fn ${name}() { assert_eq!(value(), ${value}); }\n`;
  const library = (source: string) => `pub mod budget;\n${source}\n#[test]\nfn loads() {}\n`;
  const { grade, checks, suite } = await graderFor({
    ...cargo,
    buggy: { ...cargo.buggy, "src/lib.rs": library(cargo.buggy["src/lib.rs"]), "src/budget.rs": budget(1, expects(1)) },
    source: { ...cargo.source, gold: library(cargo.source.gold) },
  });
  const known = { checks, suite: (await suite()).suite.parts };
  const gradeWith = (text: string, path = "src/budget.rs") =>
    grade({ changes: { "src/lib.rs": library(cargo.source.otherFix), "src/budget.rs": null, [path]: text } }, known);

  expect(await gradeWith(budget(2, expects(2)))).toMatchObject({
    outcome: "broke_other_tests",
    reason: expect.stringContaining("src/budget.rs > budget::tests::is_one"),
    setAside: ["src/budget.rs (its tests)"],
  });
  const ownTests = "\n/// More.\n#[cfg(test)]\nmod mine {\n    #[test]\n    fn too() { super::tests::renamed() }\n}\n";
  const adapted = budget(1, expects(1, "renamed").replace("fn", "pub fn")) + ownTests;
  expect(await gradeWith(adapted)).toMatchObject({ outcome: "resolved", runs: 2 });
  expect(await gradeWith(adapted, "src/budget/mod.rs")).toMatchObject({ outcome: "resolved", runs: 2 });
  expect((await gradeWith(budget(2, expects(2)), "src/budget/mod.rs")).outcome).toBe("broke_other_tests");
  expect(known.suite[0].tests).toEqual(["src/budget.rs > budget::tests::is_one", "src/lib.rs > loads"]);
});
