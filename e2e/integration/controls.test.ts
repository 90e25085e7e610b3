import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { getPrediction } from "../../server/grade/submissions/read";
import { retryStuckJobs } from "../../server/platform/jobs/control";
import { BATCH } from "../../server/platform/jobs/queue";
import { countActiveJobs } from "../../server/platform/jobs/read";
import { work } from "../../server/platform/workers/worker";
import { cancelPublication, releaseOf, startPublication } from "../../server/release/releases/publication";
import { getPublication } from "../../server/release/releases/publication-state";
import { listReleaseNames } from "../../server/release/releases/read";
import { reviewInstance } from "../../server/review/reviews/decide";
import { temporaryFolder } from "../support/cli";
import { BUG_TEST, nodeBugRepository, toolsTest } from "../support/repositories";
import { Installation } from "./installation";

const ID = "local__harness-7";
const switches = temporaryFolder();
const [failsAlways, passesAlways] = [join(switches, "fails"), join(switches, "passes")];
// Once it is verified, a file outside the project decides its result.
const unsteady = `import { existsSync } from "node:fs";
${toolsTest(
  BUG_TEST.replace(
    "{\n",
    `{\n  if (existsSync(${JSON.stringify(passesAlways)})) return;\n  assert.ok(!existsSync(${JSON.stringify(failsAlways)}));\n`,
  ),
)}`;
const app = new Installation();

beforeAll(() => app.verifyAndApprove(nodeBugRepository("harness", { fixed: { "test/tools.test.js": unsteady } })));

async function expectStopped(installation: Installation, says: RegExp) {
  const { status, json } = await installation.run("release", "v1");
  expect({ status, json }).toEqual({ status: 1, json: { error: expect.stringMatching(says) } });
  expect(json.error).toContain(ID);
  expect((await app.run("list", "releases")).json).toEqual([]);
}

test.for([
  { control: "gold", file: failsAlways, says: /gold patch (does not resolve it|could not run)/ },
  { control: "empty", file: passesAlways, says: /empty patch resolves it/ },
])("a failing $control control stops the release, and names the instance", async ({ file, says }) => {
  writeFileSync(file, "");
  await expectStopped(app, says).finally(() => rmSync(file));
});

test("a control that could not run stops it too", () => expectStopped(app.with({}), /could not run/));

test("the name stays free, and the board's controls are the runs that let the release out", async () => {
  const { context } = app.open();
  const runs = () => context.db.$client.prepare("select count(*) from jobs where kind = 'evaluate'").pluck().get();
  const before = runs() as number;
  expect(await app.run("release", "v1")).toMatchObject({ status: 0, json: { name: "v1", instances: 1 } });
  expect(runs()).toBe(before + 2);
  expect((await app.run("leaderboard", "v1")).json).toMatchObject([
    { name: "gold (control)", resolved: 1, total: 1 },
    { name: "empty (control)", resolved: 0, total: 1 },
  ]);
});

test("a request links to the log of a control that fails, and never publishes once it is replaced, cancelled or outdated", async () => {
  const { context, ports } = app.open();
  const finish = (id: number) => {
    const batches = [BATCH.publication(id)];
    const isFinished = () => countActiveJobs(context, batches) === 0;
    return work(context, ports, { id: "test", signal: new AbortController().signal, batches, isFinished });
  };
  const open = startPublication(context, { name: "v2" });
  expect(open).toMatchObject({ state: "running", controls: { done: 0, total: 2 } });
  expect(startPublication(context, { name: "v2" }).id).toBe(open.id);
  const sealed = startPublication(context, { name: "v2", sealed: true, partly: true });
  expect(getPublication(context, open.id)).toMatchObject({
    state: "stopped",
    reason: expect.stringContaining("instead"),
  });

  writeFileSync(failsAlways, "");
  await finish(sealed.id).finally(() => rmSync(failsAlways));
  const { state, faults } = getPublication(context, sealed.id);
  expect({ state, faults }).toMatchObject({ state: "stopped", faults: [{ instance_id: ID }] });
  const { run } = getPrediction(context, Number(faults[0].page.replace("/predictions/", "")));
  expect(context.blobs.readText(run?.log_blob ?? "")).toContain("called with no arguments");

  const cancelled = cancelPublication(context, startPublication(context, { name: "v2" }).id);
  retryStuckJobs(context, { batch: BATCH.publication(cancelled.id) });
  await finish(cancelled.id);
  const outdated = startPublication(context, { name: "v2" });
  reviewInstance(context, { id: ID, decision: "reject", note: "It is unsteady" });
  await finish(outdated.id);
  await expect(releaseOf(context, outdated.id)).rejects.toThrow("v2 was not published");
  expect(listReleaseNames(context)).toEqual(["v1"]);
});
