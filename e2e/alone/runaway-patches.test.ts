import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { folderId } from "../../server/engine/sandbox/usage";
import { Installation } from "../integration/installation";
import { askEngine, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { nodeBugRepository } from "../support/repositories";
import { gradeOnServer, type Runaway, runawayPatch } from "../support/runaway-patches";
import { type Server, startServer } from "../support/server";

const missing = missingEngine("node");
const bug = nodeBugRepository("runaway");
const ID = "local__runaway-7";
const installation = new Installation(WITH_ENGINE);
let server: Server;

beforeAll(async () => {
  if (missing) return;
  await installation.verifyAndApprove(bug);
  await installation.run("release", "v1");
  const env = { ...WITH_ENGINE, BUGSMITH_MEMORY_MB: "1024", BUGSMITH_TEST_TIMEOUT: "30" };
  server = await startServer({ data: installation.data, env });
});
beforeEach((context) => skipIfMissing(context, missing));
afterAll(() => server?.stop());

test.for<[Runaway, string, string]>([
  ["forks without end", "timed_out", "still running at the limit of 30 s"],
  ["floods its output", "tests_failed", "printed more than the limit"],
  ["fills /io", "tests_failed", "Still not passing"],
  ["fills its workspace", "tests_failed", "wrote more to disk than the limit"],
  ["eats memory", "out_of_memory", "ran out of memory"],
])("a patch that %s is %s, and the server answers meanwhile", async ([runaway, state, reason]) => {
  const statuses = new Set<number>();
  const graded = await gradeOnServer(server.url, ID, runawayPatch(bug, runaway), async () => {
    for (const path of ["/api/health", "/api/v1/instances"]) statuses.add((await fetch(server.url + path)).status);
    await sleep(250);
  });
  expect(graded).toMatchObject({ state, reason: expect.stringContaining(reason) });
  expect([...statuses]).toEqual([200]);
  expect(askEngine("ps", "--all", "--quiet", `--filter=name=${folderId({ dataDir: installation.data })}`)).toEqual({
    ok: true,
    output: "",
  });
});

test("an honest patch resolves afterwards", async () => {
  expect(await gradeOnServer(server.url, ID, bug.rightPatch, () => sleep(250))).toMatchObject({ state: "resolved" });
});
