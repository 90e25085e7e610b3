import { expect, onTestFinished, test } from "vitest";
import { getLeaderboard } from "../../server/grade/boards/leaderboard";
import { getChecklist } from "../../server/review/checklist/read";
import { getFairness } from "../../server/review/fairness/read";
import { getInstance } from "../../server/review/instances/read";
import { Installation, predictionsFile } from "../integration/installation";
import { missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { type Script, startModel } from "../support/model";
import { temporaryFile } from "../support/repositories";
import { AT_THE_LIMIT, idOf, limitSource, limitTests, STATEMENT, unfairBug } from "../support/unfair-bug";

const throwing = (condition: string, message = "no turns") =>
  `  if (${condition}) throw new RangeError("${message}");\n  return true;`;

/** By words of each solver's brief. The others find nothing to write. */
const SOLVERS = {
  "smallest change": throwing("limit <= turn", "Stop"),
  "as a maintainer": throwing("turn > limit"),
  "report's own example, and": throwing("turn === 9"),
};

const DEMAND = "From the limit on";
const NEW_TESTS = {
  "refuses the limit itself": [AT_THE_LIMIT, DEMAND],
  "far beyond": ['test("far beyond", () => assert.throws(() => loop.mayGoOn(70, 2), RangeError));', DEMAND],
  "same as before": ['test("same as before", () => assert.throws(() => loop.mayGoOn(9, 5)));', DEMAND],
  "made up": ['test("made up", () => assert.throws(() => loop.mayGoOn(6, 5)));', "Six is too many"],
  "its words": ['test("its words", () => assert.throws(() => loop.mayGoOn(7, 5), /turns left/));', DEMAND],
  "no limit": ['test("no limit", () => assert.throws(() => loop.mayGoOn(1)));', "A missing limit is refused"],
};

const script: Script = ({ asked, body: { messages } }) => {
  const isFirstTurn = messages.length === 2;
  if (asked.includes("===== REPORT")) {
    const body = Object.entries(SOLVERS).find(([brief]) => asked.includes(brief))?.[1];
    if (!body) return { content: { answer: { done: false, note: "There is one path." } } };
    const commands = ["cat src/* test/*", `cat >src/loop.js <<'END'\n${limitSource(body)}END`];
    return { content: isFirstTurn ? { commands } : { answer: { done: true, note: "Checks the turn." } } };
  }
  if (asked.includes("===== SURVIVORS")) {
    if (isFirstTurn) return { content: { commands: ["git apply /tmp/patches/1.patch && cat src/loop.js"] } };
    const entries = Object.entries(NEW_TESTS);
    const file = { path: "test/limit.test.js", content: limitTests(...entries.map(([, [text]]) => text)) };
    const tests = entries.map(([name, [, citation]]) => ({ name, ground: "statement", citation }));
    return { content: { answer: { file: messages.length > 4 ? null : file, tests, excused: [] } } };
  }
  if (!asked.includes("===== THE SOLVER'S FIX")) return { status: 400 };
  const at_fault = asked.includes('+  if (limit <= turn) throw new RangeError("Stop")') ? "test" : "fix";
  return { content: { verdicts: [{ failure: 1, at_fault, reason: "See its message.", quotation: DEMAND }] } };
};

test("hardening keeps the tests that earn their place, and the leaderboard shows what that changed", async (context) => {
  skipIfMissing(context, missingEngine("node"));
  const bug = unfairBug("hardened");
  const issueFile = temporaryFile(
    "issue.md",
    `# The loop ignores its limit\n\n${STATEMENT} A missing limit is refused.\n`,
  );
  const app = new Installation(WITH_ENGINE);
  await app.verifyAndApprove({ ...bug, issueFile });
  await app.run("release", "v1");
  const lucky = predictionsFile({ [bug.id]: bug.patchWith(throwing("turn > 8")) });
  await app.run("evaluate", lucky, "--release", "v1", "--name", "lucky");

  const model = await startModel(script);
  onTestFinished(model.close);
  const { json, stderr } = await app.with({ ...WITH_ENGINE, ...model.env }).run("harden", bug.id);
  expect(json, stderr).toMatchObject({
    state: "verified",
    FAIL_TO_PASS: [idOf("far beyond", "limit"), idOf("refuses the limit itself", "limit"), idOf("stops")],
    figures: { hardened: true, weak: 0, unfair: 0, right: 1, right_failed: 0, wrong: 2, wrong_passed: 0 },
    hardening: {
      survivors: 2,
      gold_falls_short: [{ test: idOf("no limit", "limit") }],
    },
  });
  expect(Object.fromEntries(json.hardening.blames.map(({ test, at_fault }) => [test, at_fault]))).toEqual({
    [idOf("says why")]: "test",
    [idOf("refuses the limit itself", "limit")]: "fix",
  });
  expect(json.hardening.tests.map(({ dropped }) => dropped)).toEqual([
    null,
    null,
    "It fails no survivor.",
    "Its quotation is not in the statement.",
    expect.stringMatching(/needs ".*turns left"/),
    "It fails with the gold patch.",
  ]);

  const sent = (mark: string) =>
    JSON.stringify(model.requests.filter(({ asked }) => asked.includes(mark)).map(({ body }) => body));
  expect(sent("===== REPORT")).toContain("goes on");
  expect(sent("===== REPORT")).not.toMatch(/says why|no turns left/);
  expect(sent("===== SURVIVORS")).toMatch(/RESULTS[^=]*=====\\n\$ git apply[^=]*turn === 9/);

  const { context: services } = app.open();
  expect(getInstance(services, bug.id)).toMatchObject({ state: "verified", lacks: [] });
  expect(getFairness(services, bug.id).spent.calls).toBeGreaterThan(10);
  expect((await getChecklist(services, bug.id)).checks.map(({ id }) => id)).toEqual(
    expect.arrayContaining(["gold_short", "hardened"]),
  );

  await app.run("review", bug.id, "approve", "--reported-failure", "yes");
  await app.run("release", "v2");
  expect(getLeaderboard(services, { name: "v2", hardened: "yes" })).toMatchObject({
    total: 1,
    hardening: [{ name: "lucky", instances: 1, before: { resolved: 1, release: "v1" }, after: { resolved: 0 } }],
  });
});

test("a spent budget stops the solvers, and no version claims to be hardened", async (context) => {
  skipIfMissing(context, missingEngine("node"));
  const bug = unfairBug("spent");
  const app = new Installation(WITH_ENGINE);
  const { json } = await app.reproduce(bug);
  const model = await startModel(() => ({ content: { commands: ["true"] } }));
  onTestFinished(model.close);
  const result = await app.with({ ...WITH_ENGINE, ...model.env, BUGSMITH_REPAIR_TOKENS: "1000" }).run("harden", bug.id);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("No solver wrote a patch") });
  expect(model.requests).toHaveLength(7);
  expect(getInstance(app.open().context, bug.id).version).toBe(json.version);
});
