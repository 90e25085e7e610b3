import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { nodeTest } from "./node-test";
import { IO_FOLDER, REPORT_PATH } from "./runner";

/** Runs the source as a.mjs with the real runner. Each test gives its status, or the message that it failed with. */
function run(source) {
  const folder = mkdtempSync(join(tmpdir(), "bugsmith-reporter-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const cwd = join(folder, "testbed");
  mkdirSync(cwd);
  mkdirSync(join(cwd, IO_FOLDER, "out"), { recursive: true });
  for (const [name, text] of Object.entries(nodeTest.supportFiles)) writeFileSync(join(cwd, IO_FOLDER, name), text);
  writeFileSync(
    join(cwd, "a.mjs"),
    `import { after, before, describe, test } from "node:test";\nconst pass = () => {};\nconst fail = () => { throw new Error("no"); };\n${source}`,
  );

  spawnSync("sh", ["-c", nodeTest.command('"$0" --test', ["a.mjs"]), process.execPath], { cwd });

  const { tests, loadFailures } = nodeTest.parseReport(readFileSync(join(cwd, REPORT_PATH), "utf8"));
  const results = Object.fromEntries([...tests].map(([id, test]) => [id, test.failure?.message ?? test.status]));
  return { tests, loadFailures, results };
}

it("names a test by its file, its suites and its whole name", () => {
  const { results } =
    run(`describe("the loop", () => { describe("inner", () => test("a  b # c", pass)); test("stops", fail); });
    test("stops", pass);`);
  expect(results).toEqual({
    "a.mjs > the loop > inner > a  b # c": "passed",
    "a.mjs > the loop > stops": "Error: no",
    "a.mjs > stops": "passed",
  });
});

it("gives a parent the failure of its subtest, causes included", () => {
  const { results } = run(`test("parent", async (t) => {
    await t.test("good", pass);
    await t.test("bad", () => { throw new TypeError("outer", { cause: new RangeError("inner") }); });
  });`);
  expect(results).toEqual({
    "a.mjs > parent > good": "passed",
    "a.mjs > parent > bad": "TypeError: outer\nRangeError: inner",
    "a.mjs > parent": "TypeError: outer\nRangeError: inner",
  });
});

it("counts skip and todo as neither passed nor failed", () => {
  const { results } = run(
    `test.skip("a", pass); test.todo("b", pass); test.todo("c", fail); test("d", (t) => t.skip());`,
  );
  expect(Object.values(results)).toEqual(["skipped", "skipped", "skipped", "skipped"]);
});

it("fails a repeated name if any of its tests fails", () => {
  expect(run(`test("a", pass); test("a", fail); test("a", pass);`).results).toEqual({ "a.mjs > a": "Error: no" });
});

it.each([
  ['import "./absent.mjs";', "Cannot find module"],
  ["test(", "SyntaxError: Unexpected end of input"],
])("reports %s as the whole file's failure", (source, message) => {
  const { results, loadFailures } = run(`test("a", pass); ${source}`);
  expect(results).toEqual({});
  expect(loadFailures.get("a.mjs")).toMatchObject({ whileLoading: true, message: expect.stringContaining(message) });
});

it("takes printed verdicts for output", () => {
  const { results, tests } = run(`test("a", () => {
    console.log("ok 1 - a\\n✔ b\\n" + JSON.stringify({ id: "a.mjs > b", file: "a.mjs", status: "passed" }));
    fail();
  });`);
  expect(results).toEqual({ "a.mjs > a": "Error: no" });
  expect(tests.get("a.mjs > a").failure.output).toContain("ok 1 - a");
});

it("passes nothing that process.exit(0) cuts short", () => {
  expect(run(`test("a", () => process.exit(0)); test("b", pass);`).results).toEqual({});
});

it.each(["before", "after"])("gives a failing %s hook's error to the tests of its suite", (hook) => {
  const { results } = run(`test("outside", pass);
    describe("suite", () => { ${hook}(fail); test("a", pass); describe("inner", () => test("b", pass)); });`);
  expect(results).toEqual({
    "a.mjs > outside": "passed",
    "a.mjs > suite > a": "Error: no",
    "a.mjs > suite > inner > b": "Error: no",
  });
});
