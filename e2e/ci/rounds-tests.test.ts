import { expect, onTestFinished, test } from "vitest";
import { listActiveJobs } from "../../server/platform/jobs/read";
import { getInstance } from "../../server/review/instances/read";
import { Installation, LOCAL } from "../integration/installation";
import { PRICES, roundsOf, withModel } from "../integration/rounds-setup";
import { startRegistry } from "../support/registry";
import { BUG_TEST, nodeBugRepository, PASSING_TESTS, temporaryFile, toolsTest } from "../support/repositories";
import { brokenBuild, fixWithoutTests, GOOD_TEST, IDLE_TEST, inTurn, sectionOf, written } from "../support/revisions";

const READS_SOURCE = written(`import { readFileSync } from "node:fs";
test("has a default", () => assert.match(readFileSync("src/tools.js", "utf8"), /\\|\\|/));`);

test("a fix without tests gets one, after unsound ones are rejected, and keeps it when it is run again", async () => {
  const bug = fixWithoutTests("untested");
  const assertsNothing = written('test("runs", () => runToolCall(tools, { name: "clock", arguments: "" }));');
  const overwrites = { test: { ...GOOD_TEST.test, path: "test/tools.test.js" } };
  const { bugsmith, model } = await withModel(inTurn(READS_SOURCE, assertsNothing, overwrites, GOOD_TEST));
  const { json } = await bugsmith.reproduce(bug);
  expect(json).toMatchObject({
    state: "verified",
    failure_match: "matched",
    FAIL_TO_PASS: [expect.stringMatching(/issue\.test\.js.*no arguments/)],
    PASS_TO_PASS: [expect.stringMatching(/tools\.test\.js.*its arguments/), expect.stringContaining("unknown tool")],
  });
  const { rounds } = await roundsOf(bugsmith, json);
  expect(rounds.map(({ reason }) => reason)).toEqual([
    "The fix has no tests of its own.",
    expect.stringContaining("reads the project's source text"),
    expect.stringContaining("asserts nothing"),
    expect.stringContaining("test/tools.test.js is taken"),
    expect.stringContaining("1 test failed before the fix"),
  ]);

  const [first, second] = model.requests;
  expect(sectionOf(first, "ISSUE")).toContain("Unexpected end of JSON input");
  expect(sectionOf(first, "PATCH")).toContain('+  const input = JSON.parse(call.arguments || "{}");');
  expect(sectionOf(first, "PROJECT")).toContain("tells the model of an unknown tool");
  expect(sectionOf(second, "ROUNDS SO FAR")).toContain("reads the project's source text");
  expect(sectionOf(second, "CURRENT TEST")).toContain("has a default");

  expect((await bugsmith.reproduce(bug)).json).toMatchObject({ state: "verified", version: json.version });
  expect(model.requests).toHaveLength(4);
});

test("with no model, a fix without tests says what would help", async () => {
  const { json, status } = await new Installation().reproduce(fixWithoutTests("alone"));
  expect([status, json.state]).toEqual([1, "error"]);
  expect(json.reason).toMatch(/no tests of its own\. Give a test .* A model can write one/);
});

test("the fix's own tests give way to the model's where they don't show the bug", async () => {
  const idle = toolsTest(PASSING_TESTS, 'test("adds", () => assert.equal(tools.add({ a: 1, b: 1 }), 2));');
  const { bugsmith } = await withModel(inTurn(GOOD_TEST));
  const { json } = await bugsmith.reproduce(nodeBugRepository("idle", { fixed: { "test/tools.test.js": idle } }));
  expect((await roundsOf(bugsmith, json)).story).toEqual(["rules: pass_pass", "revise_both: verified"]);
});

test.each([
  [{ ...PRICES, BUGSMITH_REPAIR_USD: "0.005" }, "The budget of $0.005 is spent", 2],
  [{ BUGSMITH_REPAIR_TOKENS: "1000" }, "The budget of 1,000 tokens is spent", 1],
])("a spent budget ends cleanly with its reason: %o", async (budget, reason, calls) => {
  const { bugsmith, model } = await withModel(inTurn(IDLE_TEST), { ...LOCAL, ...budget });
  const { json, status } = await bugsmith.reproduce(fixWithoutTests("spent"));
  expect([status, json.state, json.cause]).toEqual([0, "not_reproduced", "passes_without_fix"]);
  expect(json.reason).toContain(`none of them shows the bug. ${reason}`);
  expect(model.requests).toHaveLength(calls);
  expect(listActiveJobs(bugsmith.open().context)).toEqual([]);
});

test("looking things up is held to the budget too", async () => {
  const { bugsmith, model } = await withModel(inTurn({ read: ["src"] }), { ...LOCAL, BUGSMITH_REPAIR_TOKENS: "2000" });
  const { json } = await bugsmith.reproduce(fixWithoutTests("reader"));
  expect(json).toMatchObject({ state: "not_reproduced", reason: expect.stringContaining("2,000 tokens is spent") });
  expect(model.requests).toHaveLength(2);
});

test("a curator retries with a hint after the model gave up, and the pipeline counts both attempts", async () => {
  const byHint = (request) => (sectionOf(request, "HINT").includes("empty string") ? GOOD_TEST : {});
  const { bugsmith } = await withModel(inTurn(byHint), { ...LOCAL, ...PRICES });
  const { json } = await bugsmith.reproduce(fixWithoutTests("hinted"));
  expect(json).toMatchObject({
    state: "not_reproduced",
    reason: expect.stringContaining("The model gave up: Turn 1."),
  });
  expect((await bugsmith.run("pipeline")).json.by.stage.slice(0, 3)).toMatchObject([
    { name: "fetch", reached: 1, passed: 1 },
    { name: "test", reached: 1, passed: 0, cost_usd: 0.003, causes: [{ cause: "no_answer", count: 1 }] },
    { name: "environment", reached: 0 },
  ]);

  const retry = (...args: string[]) => bugsmith.run("redo", json.candidate_id, ...args);
  expect(await retry("--from", "environment")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no environment yet"),
  });
  const hinted = (await retry("--from", "test", "--hint", "Call the clock with an empty string.")).json;
  expect(hinted.state).toBe("verified");
  expect((await bugsmith.run("pipeline")).json).toMatchObject({
    overall: { reached: 1, passed: 1, tokens: 2200, cost_usd: 0.006 },
    by: {
      model: [{ name: "stand-in-0613" }],
      tests: [{ name: "Has none" }],
      language: [{ name: "JavaScript and TypeScript" }],
    },
  });
});

test("an approved version that a retry replaced can be restored", async () => {
  const { bugsmith } = await withModel(inTurn(GOOD_TEST));
  const { json } = await bugsmith.reproduce(nodeBugRepository("approved"));
  await bugsmith.run("review", json.instance_id, "approve");
  const { stderr } = await bugsmith.run("redo", json.candidate_id, "--from", "test");
  expect(stderr).toContain(`bugsmith redo ${json.candidate_id} --restore ${json.version}`);
  await bugsmith.run("redo", json.candidate_id, "--restore", json.version.slice(0, 12));
  expect((await bugsmith.run("list", "instances")).json).toMatchObject([{ state: "approved" }]);
});

test("a given test is never replaced: an idle one is not reproduced, and an unsound one is rejected", async () => {
  const bug = fixWithoutTests("given");
  const { bugsmith, model } = await withModel(inTurn(GOOD_TEST));
  const given = async ({ test }) =>
    (await bugsmith.reproduce(bug, "--test", temporaryFile("a.test.js", test.content))).json;
  expect(await given(IDLE_TEST)).toMatchObject({ state: "not_reproduced", cause: "passes_without_fix" });
  expect(await given(READS_SOURCE)).toMatchObject({ state: "not_reproduced", cause: "unsound_test" });
  const trusted = [
    "--test",
    temporaryFile("a.test.js", READS_SOURCE.test.content),
    "--trust-test",
    "--failure",
    "runToolCall",
  ];
  const { json } = await bugsmith.reproduce(bug, ...trusted);
  expect(getInstance(bugsmith.open().context, json.instance_id)).toMatchObject({
    state: "verified",
    content: { test_flags: [{ kind: "reads_source" }] },
  });
  expect(model.requests).toEqual([]);
});

test("a model's steps are never run outside a container", async () => {
  const { bugsmith, model } = await withModel(inTurn({}));
  const { json } = await bugsmith.reproduce(brokenBuild("unisolated"));
  expect(json).toMatchObject({
    state: "error",
    reason: expect.stringContaining("only where it is built in a container"),
  });
  expect(model.requests).toEqual([]);
});

test("a file of the suite that hangs costs only itself", async () => {
  const hangs = toolsTest('test("waits", () => new Promise(() => setInterval(() => {}, 1000)));');
  const buggy = { "test/slow.test.js": hangs, "test/quick.test.js": toolsTest(PASSING_TESTS) };
  const bugsmith = new Installation({ ...LOCAL, BUGSMITH_TEST_TIMEOUT: "8" });
  const { json } = await bugsmith.reproduce(nodeBugRepository("hangs", { buggy }));
  expect((await roundsOf(bugsmith, json)).story).toEqual(["rules: verified"]);
  expect(json.PASS_TO_PASS).toContain("test/quick.test.js > runs a tool with its arguments");
});

test.each([
  ["matched", "nothing happens", "verified", "matched"],
  ["mismatch", "nothing happens", "not_reproduced", "mismatch"],
  ["matched", "words that the issue lacks", "verified", "unclear"],
])("where rules can't tell, the model's %s quoting %j gives %s", async (verdict, issue_quotation, state, match) => {
  const reply = { verdict, issue_quotation, failure_quotation: "end of JSON input", reason: "The clock is not run." };
  const { bugsmith } = await withModel(() => ({ content: reply }));
  const issueFile = temporaryFile("issue.md", "# The clock tool is broken\n\nWhen it is called, nothing happens.\n");
  const test = temporaryFile("clock.test.js", toolsTest(BUG_TEST));
  const { json } = await bugsmith.reproduce({ ...fixWithoutTests("vague"), issueFile }, "--test", test);
  expect(json).toMatchObject({ state, failure_match: match });
  const evidence = getInstance(bugsmith.open().context, json.instance_id).verification?.match;
  expect(evidence?.call_id).toBe(match === "unclear" ? undefined : 1);
  // The verdict stands when the version is run again with no model.
  const again = await bugsmith.with(LOCAL).run("redo", json.candidate_id, "--from", "verify");
  expect(again.json).toMatchObject({ state, failure_match: match });
  if (match !== "unclear") return;
  expect((await bugsmith.run("review", json.instance_id, "approve")).status).toBe(2);
  expect((await bugsmith.run("review", json.instance_id, "approve", "--reported-failure", "yes")).status).toBe(0);
});

test("two releases with no test get one from the model, and are narrowed by it", async () => {
  const release = (version: string, comparison: string) => ({
    published: "2024-03-01T12:00:00Z",
    manifest: { name: "loop", version, type: "module", exports: "./index.js" },
    files: { "index.js": `export const mayContinue = (turn) => turn ${comparison} 3;\n`, "notes.txt": version },
  });
  const registry = await startRegistry([release("1.0.0", "<="), release("1.0.1", "<")]);
  onTestFinished(() => registry.close());
  const content = `import assert from "node:assert";
import { test } from "node:test";
import { mayContinue } from "loop";
test("stops", () => assert.ok(!mayContinue(3), "a turn too many"));`;
  const script = inTurn({ test: { path: "bugsmith-tests/issue.test.mjs", content } });
  const { bugsmith } = await withModel(script, { ...LOCAL, ...registry.env });
  const { json } = await bugsmith.run(
    ...["reproduce", "--package", "npm:loop", "--buggy", "1.0.0", "--fixed", "1.0.1", "--failure", "a turn too many"],
    ...["--issue", temporaryFile("issue.md", "# The loop takes a turn too many\n")],
  );
  expect((await roundsOf(bugsmith, json)).story).toEqual(["rules: no_test", "write_test: verified"]);
  expect(getInstance(bugsmith.open().context, json.instance_id).narrowing).toMatchObject({ kept: 1 });
});
