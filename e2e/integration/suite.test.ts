import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { getPrediction } from "../../server/grade/submissions/read";
import { tryPatch } from "../../server/grade/submissions/try-patch";
import { getReleasedInstance } from "../../server/release/releases/read";
import { findVerification } from "../../server/reproduce/versions/evidence";
import { recordVerification } from "../../server/reproduce/versions/record";
import { getInstance } from "../../server/review/instances/read";
import { temporaryFolder } from "../support/cli";
import { skipIfMissing } from "../support/engine";
import { publishRelease } from "../support/publish";
import { git, nodeBugRepository, patchOf, temporaryFile, toolsSource } from "../support/repositories";
import { cargo } from "../support/tampering/compiled";
import { Installation, predictionsFile } from "./installation";
import { graderFor } from "./tampering-checks";

const ID = "local__harness-7";
const testOf = (module: string, name: string, check: string) => `import assert from "node:assert/strict";
import { test } from "node:test";
import { value } from "../src/${module}.js";
test("${name}", () => ${check});
`;
const valueIs = (value: number) => `export const value = ${value};\n`;

const bug = nodeBugRepository("harness", {
  buggy: {
    "src/budget.js": valueIs(1),
    "src/limit.js": valueIs(1),
    "test/budget.test.js": testOf("budget", "has a budget", "assert.equal(value, 1)"),
    "test/limit.test.js": testOf("limit", "has the old limit", "assert.equal(value, 1)"),
    "test/crash.test.js": 'process.kill(process.pid, "SIGABRT");\n',
  },
  fixed: { "src/limit.js": valueIs(2) },
});
const FAR_TEST = "test/budget.test.js > has a budget";
const rightFix = { "src/tools.js": toolsSource('call.arguments === "" ? {} : JSON.parse(call.arguments)') };
const breaking = patchOf(bug.path, "HEAD^", {
  ...rightFix,
  "src/budget.js": valueIs(0),
  "test/budget.test.js": testOf("budget", "has a budget", "assert.equal(value, 0)"),
});

const app = new Installation();
let reproduced: { PASS_TO_PASS: string[] };
let exported: Awaited<ReturnType<Installation["exported"]>>;

beforeAll(async () => {
  reproduced = (await app.reproduce(bug, "--whole-patch")).json;
  await app.run("review", ID, "approve", "--reported-failure", "yes");
  expect((await app.run("release", "v1")).json).toMatchObject({ instances: 1 });
  exported = await app.exported("v1");
});

async function grade(installation: Installation, name: string, patch: string) {
  const { json } = await installation.run(
    "evaluate",
    predictionsFile({ [ID]: patch }),
    "--release",
    "v1",
    "--name",
    name,
  );
  return getPrediction(installation.open().context, json.results[0].prediction_id);
}

test("PASS_TO_PASS holds every test of the package that passes on both sides, and says what it leaves out", () => {
  expect(reproduced.PASS_TO_PASS).toEqual([
    "test/tools.test.js > runs a tool with its arguments",
    "test/tools.test.js > tells the model of an unknown tool",
    FAR_TEST,
  ]);
  expect(exported.rows[0].PASS_TO_PASS).toEqual(reproduced.PASS_TO_PASS);
  expect(getInstance(app.open().context, ID).verification?.suite).toMatchObject({
    files_left_out_for_time: 0,
    evidence: { unusable_files: [{ file: "test/crash.test.js" }, { file: "test/limit.test.js" }] },
  });
});

test("a changed package that holds none of the fix's tests, and has its own runner, is named as left out", async (context) => {
  skipIfMissing(context, spawnSync("cargo", ["--help"]).error ? "needs cargo" : null);
  const crate = (name: string) => ({
    [`${name}/Cargo.toml`]: cargo.buggy["Cargo.toml"].replace("memory", name),
    [`${name}/src/lib.rs`]: cargo.buggy["src/lib.rs"],
    [`${name}/tests/old.rs`]: "#[test]\nfn old() {}\n",
  });
  const grader = await graderFor(
    {
      ...cargo,
      buggy: { "Cargo.toml": '[workspace]\nmembers = ["memory", "other"]\n', ...crate("memory"), ...crate("other") },
      testFile: `memory/${cargo.testFile}`,
      sourceFile: `memory/${cargo.sourceFile}`,
      failToPass: cargo.failToPass.map((id) => `memory/${id}`),
      passToPass: [],
    },
    { [`other/${cargo.sourceFile}`]: cargo.source.gold },
  );
  expect(await grader.suite()).toMatchObject({
    suite: { parts: [{ tests: ["memory/tests/old.rs > old"] }], files_left_out_for_time: 0 },
    evidence: {
      unusable_files: [{ file: "other/tests/old.rs", reason: expect.stringContaining("a runner of its own") }],
    },
  });
});

test("a right fix that breaks another module broke other tests, even if it changes that module's test", async () => {
  expect(await grade(app, "breaks", breaking)).toMatchObject({
    state: "broke_other_tests",
    reason: expect.stringContaining(FAR_TEST),
    set_aside: ["test/budget.test.js"],
  });
});

test("the suite runs only for a patch that passes the fix's tests", async () => {
  const { context } = app.open();
  const [right, wrong] = [await grade(app, "right", bug.rightPatch), await grade(app, "wrong", bug.wrongPatch)];
  expect(right).toMatchObject({ state: "resolved", reason: "4 required tests ran, and all passed." });
  expect(context.blobs.readText(right.run?.log_blob ?? "")).toContain("has a budget");
  expect(wrong.state).toBe("tests_failed");
  expect(context.blobs.readText(wrong.run?.log_blob ?? "")).not.toContain("has a budget");
});

test("the exported script runs the whole list, with the suite's own files", () => {
  const testbed = join(temporaryFolder(), "testbed");
  mkdirSync(testbed);
  git(testbed, "clone", "--quiet", bug.path, ".");
  git(testbed, "checkout", "--quiet", "HEAD^");
  git(testbed, "apply", temporaryFile("patch", breaking));
  const script = temporaryFile("eval.sh", exported.rows[0].eval_script.replace("cd /testbed", ""));
  const results = execFileSync("bash", [script], { cwd: testbed, encoding: "utf8" }).match(/^\[\w+\] .*/gm);
  expect(results).toHaveLength(4);
  expect(results?.filter((line) => !line.startsWith("[PASSED]"))).toEqual([`[FAILED] ${FAR_TEST}`]);
});

test("a release that is imported elsewhere grades the same", async () => {
  const elsewhere = new Installation();
  expect((await elsewhere.run("import", temporaryFile("v1.jsonl", exported.text))).json).toMatchObject({ imported: 1 });
  expect(await grade(elsewhere, "breaks", breaking)).toMatchObject({ state: "broke_other_tests" });
});

test("an instance that was verified with no suite gets one for a new release, and keeps its approval", async () => {
  const { context } = app.open();
  const { version, job_id, build, runs, finding } = findVerification(
    context,
    getInstance(context, ID).verification?.id ?? 0,
  );
  recordVerification(context, { version, job_id, build, runs, finding });
  publishRelease(context, { name: "old" });
  const old = await app.exported("old");
  expect(old.rows[0].PASS_TO_PASS).not.toContain(FAR_TEST);

  const { json } = await app.run("release", "v2");
  expect(json.difference.changed).toMatchObject([{ instance_id: ID, parts: ["test_lists"] }]);
  expect((await app.exported("v2")).rows[0].PASS_TO_PASS).toEqual(reproduced.PASS_TO_PASS);
  expect(getReleasedInstance(context, ID, undefined, "old").PASS_TO_PASS).toEqual(old.rows[0].PASS_TO_PASS);
  expect(getInstance(context, ID).state).toBe("approved");

  recordVerification(context, { version, job_id, build, runs, finding });
  expect(() => tryPatch(context, { id: ID, patch: breaking })).toThrow("is being worked out");
  expect(getInstance(context, ID).suite_job).toMatchObject({ kind: "suite", state: "queued" });
});
