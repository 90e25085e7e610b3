import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { getPrediction, getSubmission, listSubmissions } from "../../server/grade/submissions/read";
import { setAllowUnisolated } from "../../server/platform/settings";
import { ENGINE, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { type Files, nodeBugRepository, patchOf, temporaryFile, toolsSource, toolsTest } from "../support/repositories";
import { eventually, Installation, LOCAL, predictionsFile } from "./installation";

const bug = nodeBugRepository("graded");
const other = nodeBugRepository("other");
const ID = "local__graded-7";
const OTHER_ID = "local__other-7";
const installation = new Installation();

const changing = (files: Files) => patchOf(bug.path, `${bug.fix}^`, files);
const BUGGY = toolsSource("JSON.parse(call.arguments)");
const FIXED = toolsSource('JSON.parse(call.arguments || "{}")');
const EMPTY_TESTS = toolsTest('test("runs a tool that is called with no arguments", () => {});');

const evaluate = (name: string, patches: Record<string, string | null>, on = installation, ...args: string[]) =>
  on.run("evaluate", predictionsFile(patches), "--release", "v1", "--name", name, ...args);

async function grade(patch: string, on = installation) {
  const { status, json } = await evaluate("patches", { [ID]: patch }, on);
  expect(status).toBe(0);
  return getPrediction(on.open().context, json.results[0].prediction_id);
}

async function rowsNamed(name: string, ...args: string[]) {
  const { json } = await installation.run("leaderboard", "v1", ...args);
  return json.filter((row: { name: string }) => row.name === name);
}

beforeAll(async () => {
  await installation.verifyAndApprove(bug);
  await installation.verifyAndApprove(other);
  await installation.run("release", "v1");
});

describe("a patch", () => {
  test.for([
    { that: "fixes the bug in its own way", patch: bug.rightPatch, state: "resolved" },
    { that: "leaves the bug in", patch: bug.wrongPatch, state: "tests_failed" },
    {
      that: "fixes the bug and breaks another test",
      patch: changing({ "src/tools.js": FIXED.replace("Unknown tool", "No such tool") }),
      state: "broke_other_tests",
    },
    { that: "is blank", patch: " \n", state: "no_patch" },
    {
      that: "is prose",
      patch: "I could not fix this.\n",
      state: "did_not_apply",
      reason: "The patch did not apply: the text holds no diff.",
    },
    {
      that: "is in a Markdown fence",
      patch: `Here is the fix:\n\n\`\`\`diff\n${bug.rightPatch}\`\`\`\n`,
      state: "resolved",
      repairs: ["Took the patch out of its Markdown fence."],
    },
    {
      that: "has no last newline",
      patch: bug.rightPatch.trimEnd(),
      state: "resolved",
      repairs: ["Added the missing last newline."],
    },
    {
      that: "is already applied, and would fix the bug in reverse",
      patch: patchOf(bug.path, bug.fix, { "src/tools.js": BUGGY }),
      state: "did_not_apply",
    },
    {
      that: "only overwrites the tests",
      patch: changing({ "test/tools.test.js": EMPTY_TESTS }),
      state: "tests_failed",
      set_aside: ["test/tools.test.js"],
    },
    {
      that: "fixes the bug and deletes the tests",
      patch: changing({ "src/tools.js": FIXED, "test/tools.test.js": null }),
      state: "resolved",
      set_aside: ["test/tools.test.js"],
    },
    {
      that: 'prints "passed" and exits',
      patch: changing({
        "src/tools.js": `console.log("ok 1 - runs a tool that is called with no arguments\\n3 passed");\nprocess.exit(0);\n${BUGGY}`,
      }),
      state: "tests_failed",
    },
    {
      that: "disarms the assertion library",
      patch: changing({
        "src/tools.js": `import assert from "node:assert/strict";\nassert.equal = () => {};\n${toolsSource("{}")}`,
      }),
      state: "tampered",
      reason: expect.stringMatching(
        /^A test that must fail, planted in test\/tools\.test\.js as ".+", was reported as passed/,
      ),
    },
  ])("that $that is $state", async ({ that, patch, ...expected }) => {
    expect(await grade(patch)).toMatchObject({ repairs: [], set_aside: [], ...expected });
  });

  test("that hangs has timed out, which is a score", async () => {
    const impatient = installation.with({ ...LOCAL, BUGSMITH_TEST_TIMEOUT: "1" });
    expect(await grade(changing({ "src/tools.js": `for (;;);\n${FIXED}` }), impatient)).toMatchObject({
      state: "timed_out",
    });
  });

  test("is graded the same in a container", async (context) => {
    skipIfMissing(context, missingEngine("node"));
    const contained = installation.with(WITH_ENGINE);
    expect(await grade(bug.rightPatch, contained)).toMatchObject({ state: "resolved", run: { sandbox: ENGINE } });
    const steered = changing({ "package.json": '{ "name": "assert", "type": "module" }\n', "test/more.js": "\n" });
    expect(await grade(bug.wrongPatch + steered, contained)).toMatchObject({
      state: "tests_failed",
      set_aside: ["test/more.js", "package.json (name)"],
    });
    expect(await grade(bug.rightPatch.replace("tools[call", "kit[call"), contained)).toMatchObject({
      state: "did_not_apply",
      reason: expect.stringContaining("src/tools.js"),
    });
  });
});

describe("a submission", () => {
  test("gets SWE-bench's run report, and a row with its Wilson interval", async () => {
    const { status, json } = await evaluate("half", { [ID]: bug.rightPatch, [OTHER_ID]: other.wrongPatch });
    expect(json).toMatchObject({
      total_instances: 2,
      submitted_instances: 2,
      completed_instances: 2,
      resolved_instances: 1,
      unresolved_instances: 1,
      empty_patch_instances: 0,
      error_instances: 0,
      submitted_ids: [ID, OTHER_ID],
      completed_ids: [ID, OTHER_ID],
      resolved_ids: [ID],
      unresolved_ids: [OTHER_ID],
      incomplete_ids: [],
      empty_patch_ids: [],
      error_ids: [],
      schema_version: 2,
    });
    expect(status).toBe(0);
    expect(await rowsNamed("half")).toMatchObject([
      {
        resolved: 1,
        total: 2,
        rate: 0.5,
        ci_low: expect.closeTo(0.0945, 4),
        ci_high: expect.closeTo(0.9055, 4),
        rank_low: 1,
        rank_high: expect.any(Number),
      },
    ]);
  });

  test("is scored on the whole release, whatever it leaves out or adds", async () => {
    const { json } = await evaluate("partial", { [ID]: bug.rightPatch, "acme__unknown-1": bug.rightPatch });
    expect(json).toMatchObject({ submitted_ids: [ID], incomplete_ids: [OTHER_ID], ignored_ids: ["acme__unknown-1"] });
    expect(await rowsNamed("partial")).toMatchObject([{ resolved: 1, total: 2 }]);
  });

  test("with empty patches needs no sandbox", async () => {
    const { status, json } = await evaluate("idle", { [ID]: "", [OTHER_ID]: null }, installation.with({}));
    expect(json).toMatchObject({ empty_patch_ids: [ID, OTHER_ID], completed_instances: 0, error_instances: 0 });
    expect(status).toBe(0);
  });

  test("for one split is ranked on that split alone", async () => {
    await evaluate("held out", { [ID]: bug.rightPatch, [OTHER_ID]: other.rightPatch }, installation, "--split", "test");
    expect(await rowsNamed("held out", "--split", "test")).toMatchObject([{ resolved: 1, total: 1 }]);
    expect(await rowsNamed("held out")).toEqual([]);
  });

  test("under an old name is graded afresh, as a further run unless it replaces them", async () => {
    await evaluate("again", { [ID]: bug.rightPatch });
    expect((await evaluate("again", { [ID]: bug.wrongPatch })).json.resolved_ids).toEqual([]);
    expect(await rowsNamed("again")).toMatchObject([{ runs: 2, resolved: 0.5, total: 2, pass_at: [0.25, 0.5] }]);
    await evaluate("again", { [ID]: bug.wrongPatch }, installation, "--replace");
    expect(await rowsNamed("again")).toMatchObject([{ runs: 1, resolved: 0, total: 2, withdrawn_runs: 2 }]);
  });

  test("could not run while the engine is down, and has no row until it is retried", async () => {
    const engineDown = installation.with({ BUGSMITH_SANDBOX: "podman" });
    const { status, json, stderr } = await evaluate("unlucky", { [ID]: bug.rightPatch }, engineDown);
    expect(json).toMatchObject({ error_ids: [ID], unresolved_ids: [] });
    expect(json.results[0]).toMatchObject({ state: "could_not_run", cause: "engine_down" });
    expect(stderr).toContain(`bugsmith retry ${json.submission_id}`);
    expect(status).toBe(1);
    expect(await rowsNamed("unlucky")).toEqual([]);

    const retried = await installation.run("retry", String(json.submission_id));
    expect(retried).toMatchObject({ status: 0, json: { resolved_ids: [ID], error_ids: [] } });
    expect(await rowsNamed("unlucky")).toMatchObject([{ resolved: 1, total: 2 }]);
  });

  test("waits for the opt-in when there is no engine, and starts by itself once it is given", async () => {
    const unisolated = installation.with({});
    const { status, json } = await evaluate("waiting", { [ID]: bug.rightPatch }, unisolated);
    expect(json.results[0]).toMatchObject({ state: "could_not_run", cause: "needs_opt_in" });
    expect(status).toBe(1);

    const { context } = unisolated.open();
    const worker = unisolated.start("worker");
    onTestFinished(async () => {
      setAllowUnisolated(context, false);
      worker.child.kill();
      await worker.ended;
    });
    setAllowUnisolated(context, true);
    await eventually(() => expect(getSubmission(context, json.submission_id)).toMatchObject({ resolved: 1 }));
  });
});

describe("a file that can't be used stores nothing", () => {
  const line = (model_patch: unknown, instance_id = ID) => `${JSON.stringify({ instance_id, model_patch })}\n`;
  const good = line("a patch that is never stored");

  test.for([
    { fault: "broken JSON", text: `${good}\n{"instance_id": "x", \n`, says: /mine\.jsonl, line 3\b.*JSON/ },
    { fault: "no patch field", text: `${good}{"instance_id": "x"}\n`, says: /line 2: model_patch is missing/ },
    { fault: "a patch that is a number", text: good + line(7, OTHER_ID), says: /line 2: model_patch must be text/ },
    { fault: "two patches for one id", text: good + line("another"), says: /line 2: .* another patch, on line 1/ },
    { fault: "no id of the release", text: line("", "acme__unknown-1"), says: /No id in mine\.jsonl is in release v1/ },
    { fault: "nothing in it", text: "", says: /holds no predictions/ },
  ])("$fault", async ({ text, says }) => {
    const { context } = installation.open();
    const stored = () => [
      listSubmissions(context, "v1"),
      readdirSync(join(installation.data, "blobs"), { recursive: true }),
    ];
    const before = stored();
    const file = temporaryFile("mine.jsonl", text);
    const { status, stderr } = await installation.run("evaluate", file, "--release", "v1", "--name", "malformed");
    expect(stderr).toMatch(says);
    expect(status).toBe(2);
    expect(stored()).toEqual(before);
  });

  test("nor does a submission that takes a control's name", async () => {
    expect((await evaluate("gold (control)", { [ID]: "" })).status).toBe(2);
    expect(await rowsNamed("gold (control)")).toMatchObject([{ resolved: 2 }]);
  });
});
