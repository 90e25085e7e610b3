import { cpSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { evaluations, jobs, predictions } from "../../db/schema";
import { getPredictionDetail } from "../../server/grade/submissions/detail";
import { OFF_REDIS } from "../../server/platform/rules/workers/protocol";
import { gatedPatch, startFleet, WORKER_TOKEN } from "../integration/fleet";
import { eventually, Installation, LOCAL, predictionsFile } from "../integration/installation";
import { temporaryFolder } from "../support/cli";
import { skipIfMissing } from "../support/engine";
import { missingRedis, REDIS_PASSWORD } from "../support/redis";
import { nodeBugRepository } from "../support/repositories";

function gradesIn(installation: Installation, report) {
  const { context } = installation.open();
  return report.results.map(({ prediction_id }) => {
    const { instance_id, state, reason, tests, localisation, set_aside } = getPredictionDetail(context, prediction_id);
    return { instance_id, state, reason, tests, localisation, set_aside };
  });
}

test("two workers with their own folders grade a submission as one machine does, though one is killed", async (context) => {
  skipIfMissing(context, missingRedis());
  const [first, second] = ["first", "second"].map((name) => nodeBugRepository(name));
  const fleet = await startFleet();
  const workers = { one: fleet.startWorker("one"), two: fleet.startWorker("two") };
  await fleet.workersJoined(2);
  await Promise.all([first, second].map((bug) => fleet.here.verifyAndApprove(bug)));
  await fleet.here.run("release", "v1");
  const alone = new Installation(LOCAL);
  const { db } = fleet.here.open().context;
  await db.$client.backup(`${alone.data}/bugsmith.db`);
  cpSync(`${fleet.here.data}/blobs`, `${alone.data}/blobs`, { recursive: true });

  const gated = gatedPatch(first);
  const patches = { "local__first-7": gated.patch, "local__second-7": second.wrongPatch };
  const evaluate = ["evaluate", predictionsFile(patches), "--release", "v1", "--name", "agent"];
  const grading = fleet.here.run(...evaluate);
  await gated.started();
  const busy = (await fleet.ask("GET /workers")).workers.find((worker) =>
    worker.jobs.some(({ kind, title }) => kind === "evaluate" && title.includes("first")),
  );
  workers[busy.name].child.kill("SIGKILL");
  await workers[busy.name].ended;
  gated.letThrough();

  const [shared, single] = await Promise.all([grading, alone.run(...evaluate)]);
  expect(shared).toMatchObject({ status: 0, json: { resolved_ids: ["local__first-7"] } });
  expect(gradesIn(fleet.here, shared.json)).toEqual(gradesIn(alone, single.json));
  expect(db.select().from(evaluations).all()).toHaveLength(db.select().from(predictions).all().length);

  const ran = db.select().from(jobs).all();
  const survivor = busy.name === "one" ? "two" : "one";
  expect(ran.find(({ id }) => id === busy.jobs[0].id)).toMatchObject({ attempts: 2, worker: survivor, state: "done" });
  expect(ran.filter(({ kind, worker }) => ["verify", "evaluate"].includes(kind) && worker === null)).toEqual([]);
  expect((await fleet.ask(`GET /jobs/${busy.jobs[0].id}/log`)).text).toContain(`On the worker ${survivor}`);
  expect((await fleet.ask("GET /workers")).workers).toContainEqual(
    expect.objectContaining({ name: busy.name, state: "lost" }),
  );
  await eventually(() =>
    expect(fleet.log.map((line) => JSON.parse(line))).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ level: "warn", msg: "An attempt was lost", job: busy.jobs[0].id, worker: busy.name }),
        expect.objectContaining({ level: "error", msg: "A worker was lost", worker: busy.name }),
      ]),
    ),
  );
  fleet.startWorker(busy.name);
  await eventually(async () => {
    const named = (await fleet.ask("GET /workers")).workers.filter(({ name }) => name === busy.name);
    expect(named).toMatchObject([{ state: "idle" }]);
  });
  for (const { data } of Object.values(workers)) expect(readdirSync(data)).not.toContain("bugsmith.db");

  // The worker token opens the workers' API, and being the operator does not.
  const { log_blob } = db
    .select()
    .from(evaluations)
    .all()
    .find(({ run }) => run).run;
  const fetchLog = (token: string) =>
    fetch(`${fleet.server.url}/api/worker/blobs/${log_blob}`, { headers: { authorization: `Bearer ${token}` } });
  expect(await (await fetchLog(WORKER_TOKEN)).text()).toContain("runs a tool");
  expect((await fetchLog("")).status).toBe(401);
  const stranger = await fleet.startWorker("stranger", { BUGSMITH_WORKER_TOKEN: "x".repeat(32) }).ended;
  expect(stranger).toMatchObject({ status: 2, json: { error: expect.stringContaining("is not the server's") } });
});

test("a worker on another database of Redis gets no job, and doctor says what is wrong", async (context) => {
  skipIfMissing(context, missingRedis());
  const fleet = await startFleet();
  const elsewhere = { BUGSMITH_REDIS_URL: `${fleet.redis.url}/1` };
  fleet.startWorker("astray", { ...LOCAL, ...elsewhere });
  fleet.startWorker("right");
  await fleet.workersJoined(1);
  await fleet.here.reproduce(nodeBugRepository("first"));
  expect(await fleet.ask("GET /jobs?kind=verify")).toMatchObject([{ worker: "right", attempts: 1, state: "done" }]);
  expect((await fleet.ask("GET /workers")).workers).toContainEqual(
    expect.objectContaining({ name: "astray", state: "hindered", hindrances: [OFF_REDIS] }),
  );

  const right = { BUGSMITH_REDIS_URL: fleet.redis.url, BUGSMITH_WORKER_TOKEN: WORKER_TOKEN };
  async function faults(env) {
    const machine = new Installation({ ...LOCAL, ...right, BUGSMITH_SERVER_URL: fleet.server.url, ...env });
    const { json, status } = await machine.run("doctor");
    expect(readdirSync(machine.data)).not.toContain("bugsmith.db");
    return [status, ...json.checks.flatMap(({ ok, required, detail }) => (required && !ok ? detail : []))].join(" ");
  }
  expect(await faults({})).toBe("0");
  expect(await faults(elsewhere)).toMatch(/^1 .*no server .* is using this database/);
  expect(await faults({ BUGSMITH_REDIS_URL: fleet.redis.url.replace(REDIS_PASSWORD, "wrong") })).toMatch(
    /^1 Redis refuses the password/,
  );
  expect(await faults({ BUGSMITH_WORKER_TOKEN: "x".repeat(32) })).toMatch(/^1 .*refuses this worker/);
});

test.for([
  [{ BUGSMITH_REDIS_URL: "redis://127.0.0.1:1" }, "needs BUGSMITH_WORKER_TOKEN"],
  [{ BUGSMITH_REDIS_URL: "redis://127.0.0.1:1", BUGSMITH_WORKER_TOKEN: WORKER_TOKEN }, "Set BUGSMITH_SERVER_URL"],
  [{ BUGSMITH_SERVER_URL: "http://127.0.0.1:1" }, "needs that server's BUGSMITH_REDIS_URL"],
] as const)("a worker that is half set up says what is missing, and makes no database: %j", async ([env, said]) => {
  const data = temporaryFolder();
  const result = await new Installation(env, data).run("worker");
  expect(result).toMatchObject({ status: 2, json: { error: expect.stringContaining(said) } });
  expect(readdirSync(data)).toEqual([]);
});
