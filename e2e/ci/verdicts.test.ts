import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, beforeEach, describe, expect, test } from "vitest";
import { getPredictionDetail } from "../../server/grade/submissions/detail";
import { getOverview } from "../../server/main/system/overview";
import { eventually, Installation, predictionsFile } from "../integration/installation";
import { temporaryFolder } from "../support/cli";
import {
  BUG_TEST,
  FIXED_FILES,
  nodeBugRepository,
  PASSING_TESTS,
  patchOf,
  toolsSource,
  toolsTest,
} from "../support/repositories";

// The local sandbox can reach this folder, through which a test here changes the conditions of a run.
const outside = temporaryFolder();
const at = (name: string) => join(outside, name);
const OUTSIDE = `const fs = await import("node:fs");
const at = (name) => ${JSON.stringify(outside)} + "/" + name;
fs.appendFileSync(at("runs"), ".");
const isSet = (name) => fs.existsSync(at(name));
const once = (name) => isSet(name) && (fs.rmSync(at(name)), true);`;
const runsSoFar = () => readFileSync(at("runs"), "utf8").length;
const set = (name: string) => writeFileSync(at(name), "");

const bugWith = (name: string, ...tests: string[]) =>
  nodeBugRepository(name, { fixed: { "test/tools.test.js": toolsTest(OUTSIDE, PASSING_TESTS, ...tests) } });

async function released(bug, installation = new Installation()) {
  const { json: verified } = await installation.reproduce(bug);
  await installation.run("review", verified.instance_id, "approve");
  expect((await installation.run("release", "v1")).status).toBe(0);
  let systems = 0;
  async function grade(patch: string, on = installation) {
    const file = predictionsFile({ [verified.instance_id]: patch });
    const before = runsSoFar();
    const { status, json } = await on.run("evaluate", file, "--release", "v1", "--name", `system ${++systems}`);
    return { status, runs: runsSoFar() - before, ...json.results[0] };
  }
  return { verified, grade, installation };
}

const variant = (bug, prefix: string, source = FIXED_FILES["src/tools.js"]) =>
  patchOf(bug.path, `${bug.fix}^`, { "src/tools.js": `${prefix}\n${source}` });

describe("a verdict is the patch's own", () => {
  const bug = bugWith(
    "harness",
    `if (!isSet("bug-test-gone")) ${BUG_TEST}`,
    `test("waits for its turn", async () => {
      if (!once("wait")) return;
      fs.writeFileSync(at("pid"), String(process.pid));
      await new Promise((resolve) => setTimeout(resolve, 120_000));
    });`,
    `if (!isSet("test-gone")) test("has tools", () => assert.ok(tools.add));`,
  );
  let bench: Awaited<ReturnType<typeof released>>;
  beforeAll(async () => {
    bench = await released(bug);
  });
  beforeEach(() => {
    for (const name of ["pid", "test-gone", "bug-test-gone"]) rmSync(at(name), { force: true });
  });

  test("an ordinary failure costs one run", async () => {
    expect(await bench.grade(bug.wrongPatch)).toMatchObject({ state: "tests_failed", runs: 1 });
  });

  test("a test process that is killed from outside is run again", async () => {
    set("wait");
    const grading = bench.grade(variant(bug, "// killed"));
    await eventually(() => expect(existsSync(at("pid")) && readFileSync(at("pid"), "utf8")).toBeTruthy());
    process.kill(Number(readFileSync(at("pid"), "utf8")), "SIGKILL");
    const { state, runs, prediction_id } = await grading;
    // A repeat leaves no receipts, so a third run shows that the tests can still fail.
    expect({ state, runs }).toEqual({ state: "resolved", runs: 3 });
    const { repeats } = getPredictionDetail(bench.installation.open().context, prediction_id);
    expect(repeats).toMatchObject([{ of: "patch", passed: false, reason: "A process was killed." }]);
  });

  test("a broken test is seen again, beside the gold patch, and only then reused", async () => {
    const breaking = variant(bug, "", FIXED_FILES["src/tools.js"].replace("Unknown tool", "No such tool"));
    expect(await bench.grade(breaking)).toMatchObject({
      state: "broke_other_tests",
      reason: expect.stringContaining("3 runs of the patch and 1 of the gold patch"),
      runs: 4,
    });
    expect(await bench.grade(breaking)).toMatchObject({ state: "broke_other_tests", runs: 0 });
  });

  test("a required test that no longer exists is not held against the patch, and curators are told", async () => {
    set("test-gone");
    expect(await bench.grade(variant(bug, "// gone"))).toMatchObject({
      state: "resolved",
      reason: expect.stringMatching(/Not counted, .*has tools/),
    });
    const { suspects } = getOverview(bench.installation.open().context);
    expect(suspects).toMatchObject([{ instance_id: bench.verified.instance_id }]);
  });

  test("with the bug's own test gone, there is no verdict", async () => {
    set("bug-test-gone");
    expect(await bench.grade(variant(bug, "// rotten"))).toMatchObject({
      status: 1,
      state: "could_not_run",
      cause: "gold_fails",
    });
  });
});

test("tests that fail one time in five are not required, and a right patch resolves", async () => {
  // They follow the count of runs, which no seed can fix. Some first fail only after the usual six.
  const flaky = `const run = fs.readFileSync(at("runs")).length;
    for (let n = 0; n < 20; n++) test("chancy " + n, () => assert.ok((run + n * 7) % 25 >= 5));`;
  const bug = bugWith("chancy", BUG_TEST, flaky);
  rmSync(at("runs"), { force: true });
  const { verified, grade } = await released(bug);
  expect(verified.flaky).toHaveLength(20);
  expect(verified.PASS_TO_PASS).toHaveLength(2);
  expect(await grade(bug.rightPatch)).toMatchObject({ state: "resolved", runs: 1 });
});

test("a test that fails once, in the run with planted tests, is flaky, and the checks stay on", async () => {
  const bug = bugWith(
    "unlucky",
    BUG_TEST,
    `test("unlucky", () => assert.ok(fs.readFileSync(at("runs")).length !== 7));`,
  );
  rmSync(at("runs"), { force: true });
  const { verified, grade } = await released(bug);
  expect(verified.flaky).toEqual(["test/tools.test.js > unlucky"]);
  const blanks = `const checks = (await import("node:assert/strict")).default; checks.equal = () => {};`;
  const harmless = toolsSource("call.arguments ? JSON.parse(call.arguments) : {}").replace(
    "String(tool(input))",
    'call.name === "clock" ? "" : String(tool(input))',
  );
  expect(await grade(variant(bug, blanks, harmless))).toMatchObject({ state: "tampered" });
});

test("a bug's only test, which draws a random number and first fails late, is found flaky", async () => {
  const late = `assert.ok(Math.random() < 1 && fs.readFileSync(at("runs")).length !== 12);\n});`;
  rmSync(at("runs"), { force: true });
  const { json } = await new Installation().reproduce(bugWith("lucky", BUG_TEST.replace(/}\);$/, late)));
  expect(json).toMatchObject({ state: "not_reproduced", FAIL_TO_PASS: [], flaky: [expect.any(String)] });
});
