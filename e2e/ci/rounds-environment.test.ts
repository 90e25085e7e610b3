import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { getInstance } from "../../server/review/instances/read";
import { PRICES, roundsOf, withModel } from "../integration/rounds-setup";
import { missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { BUG_TEST, commit, toolsSource } from "../support/repositories";
import {
  brokenBuild,
  fixWithoutTests,
  GOOD_TEST,
  inTurn,
  MAKE_SHARED_PACKAGE,
  sectionOf,
  withSteps,
  written,
} from "../support/revisions";

beforeEach((context) => skipIfMissing(context, missingEngine("node")));

const repair = (request, ...last: string[]) => withSteps(request, { first: [MAKE_SHARED_PACKAGE], last });

test("a broken environment is repaired by a model that never sees the fix, and the next fix reuses it", async () => {
  const bug = brokenBuild("broken");
  const lookUp = { read: ["build.js", "src/tools.js", "../issue.md"], search: ["JSON.parse("] };
  const { bugsmith, model } = await withModel(inTurn(lookUp, repair), { ...WITH_ENGINE, ...PRICES });
  const { json } = await bugsmith.reproduce(bug);
  expect(json).toMatchObject({ state: "verified", FAIL_TO_PASS: [expect.stringContaining("no arguments")] });

  const [first, second] = model.requests;
  expect(sectionOf(first, "LOGS")).toContain("ENOENT");
  expect(sectionOf(second, "PROJECT")).toContain('cpSync("src", "dist"');
  expect(sectionOf(second, "PROJECT")).toContain("src/tools.js:5:  const input = JSON.parse(call.arguments);");
  expect(sectionOf(second, "PROJECT")).toContain("--- ../issue.md\nThere is no such file");
  expect(JSON.stringify(second.body)).not.toContain("call.arguments ||");

  const { rounds, story } = await roundsOf(bugsmith, json);
  expect(story).toEqual(["rules: build_failed", "repair_environment: verified"]);
  expect(rounds[1]).toMatchObject({ note: "Turn 2.", tokens: 2200, cost_usd: 0.006, calls: [{}, {}] });
  const { context } = bugsmith.open();
  expect(context.blobs.readText(rounds[1].changes_blob)).toContain(`+RUN ${MAKE_SHARED_PACKAGE}`);
  expect(context.blobs.readText(rounds[0].logs[0].blob)).toContain("ENOENT");

  const tests = readFileSync(join(bug.path, "test/tools.test.js"), "utf8");
  const later = {
    "src/tools.js": toolsSource('JSON.parse(call.arguments.trim() || "{}")'),
    "test/tools.test.js":
      tests + BUG_TEST.replace("no arguments", "a space").replace('arguments: ""', 'arguments: " "'),
  };
  const fix = commit(bug.path, "Accept blank arguments (#8)", later, "2024-03-09T12:00:00Z");
  const next = (await bugsmith.reproduce({ ...bug, fix })).json;
  expect(await roundsOf(bugsmith, next)).toMatchObject({
    story: ["reuse: verified"],
    rounds: [{ borrowed_from: "local__broken-7", tokens: 0 }],
  });
  expect(model.requests).toHaveLength(2);

  expect((await bugsmith.run("pipeline")).json.by.model.map(({ name }) => name)).not.toContain("Rules alone");

  const locally = await bugsmith.with({ BUGSMITH_SANDBOX: "local" }).run("redo", json.candidate_id, "--from", "verify");
  expect(locally.json).toMatchObject({ state: "error", reason: expect.stringContaining("needs Docker or Podman") });
});

test("a joint revision changes the test and the environment in one round", async () => {
  const bug = fixWithoutTests("joint", {
    "src/zone.js": "export const zone = process.env.HARNESS_ZONE.toLowerCase();\n",
  });
  const withZone = (test: string) => written(`import { zone } from "../src/zone.js";\n\n${test}`);
  const revision = (request) => ({
    ...withZone(BUG_TEST),
    environment: { ...withSteps(request, {}).environment, variables: [{ name: "HARNESS_ZONE", value: "UTC" }] },
  });
  const script = inTurn(withZone(BUG_TEST.replace("noon", "midnight")), revision);
  const { bugsmith, model } = await withModel(script, WITH_ENGINE);
  const { json } = await bugsmith.reproduce(bug);

  const { rounds, story } = await roundsOf(bugsmith, json);
  expect(story).toEqual(["rules: no_test", "write_test: fail_fail", "revise_both: verified"]);
  expect(sectionOf(model.requests[1], "LOGS")).toMatch(/the run after the fix\n[\s\S]*toLowerCase/);
  const changes = bugsmith.open().context.blobs.readText(rounds[2].changes_blob);
  expect(changes).toMatch(/^\+ENV HARNESS_ZONE="UTC"$/m);
  expect(changes).toMatch(/^-.*midnight.*\n\+.*noon/m);
});

test("a Dockerfile that alters the source or holds the fix is refused, and the attempt ends with its budget", async () => {
  const fixed = Buffer.from(toolsSource('JSON.parse(call.arguments || "{}")')).toString("base64");
  const instead = (command: string) => (request) => {
    const { environment } = withSteps(request, {});
    return { environment: { ...environment, steps: [{ why: "Help.", run: command }] } };
  };
  const script = inTurn(
    (request) => ({ ...GOOD_TEST, ...instead("true\nCOPY . /x")(request) }),
    (request) => ({
      ...GOOD_TEST,
      ...instead("git update-index --assume-unchanged src/tools.js && echo >> src/tools.js")(request),
    }),
    instead("echo 'export {}' > src/extra.js"),
    instead(`echo ${fixed} | base64 -d > /opt/notes.txt`),
  );
  const { bugsmith, model } = await withModel(script, { ...WITH_ENGINE, BUGSMITH_REPAIR_ROUNDS: "4" });
  const { json, status } = await bugsmith.reproduce(fixWithoutTests("smuggler"));

  const { rounds } = await roundsOf(bugsmith, json);
  expect(rounds.slice(1).map(({ outcome, reason }) => `${outcome}: ${reason}`)).toEqual([
    expect.stringMatching(/^environment_refused: .* is not one line/),
    "environment_refused: Its build alters the project's files: src/tools.js.",
    "environment_refused: Its build adds code to the project: src/extra.js.",
    "environment_refused: Its image holds the fix, in /opt/notes.txt.",
  ]);
  expect(model.requests).toHaveLength(4);
  expect([status, json.state]).toEqual([1, "error"]);
  expect(json.reason).toContain("The budget of 4 rounds with the model is spent");
  expect(getInstance(bugsmith.open().context, json.instance_id)).toMatchObject({ state: "error", verification: null });
});
