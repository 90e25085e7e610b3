import { eq } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { evaluations, jobs, modelCalls } from "../../db/schema";
import { steadyNow } from "../../server/engine/base/time";
import { gatedPatch, startFleet, WORKER_TOKEN } from "../integration/fleet";
import { eventually, Installation, isRunning, LOCAL, predictionsFile } from "../integration/installation";
import { FIX_COMMAND, inTurn, smallAgentCommand } from "../support/agents";
import { temporaryFolder } from "../support/cli";
import { ENGINE, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { issueFolder, numbered } from "../support/issues";
import { startModel } from "../support/model";
import { missingRedis, REDIS_PASSWORD } from "../support/redis";
import { nodeBugRepository } from "../support/repositories";

const bug = nodeBugRepository("harness");
const ID = "local__harness-7";
/** A release grades its gold and empty patches, and then copies both results to its board. */
const CONTROLS = 4;

/** A fleet whose one worker is in the middle of grading a patch that was submitted over HTTP. */
async function midGrading(context) {
  skipIfMissing(context, missingRedis());
  const alone = new Installation();
  await alone.verifyAndApprove(bug);
  await alone.run("release", "v1");
  const fleet = await startFleet(alone.data);
  const worker = fleet.startWorker("one");
  const gated = gatedPatch(bug);
  const submit = (patch: string) => fleet.ask(`POST /instances/${ID}/tries`, { patch });
  const { prediction_id: id } = await submit(gated.patch);
  await gated.started();
  const { db } = alone.open().context;
  return {
    ...{ fleet, worker, gated, submit, db, id },
    job: () =>
      db
        .select()
        .from(jobs)
        .all()
        .findLast(({ kind, subject }) => kind === "evaluate" && subject === `${id}`),
    ends: (prediction: number, state: string) =>
      eventually(async () => expect((await fleet.ask(`GET /predictions/${prediction}`)).state).toBe(state)),
  };
}

test("a result outlasts a Redis that is killed, and what was submitted meanwhile is graded too", async (context) => {
  const { fleet, worker, gated, submit, db, id, job, ends } = await midGrading(context);
  await fleet.redis.kill();
  gated.letThrough();
  await eventually(async () => expect((await fleet.ask("GET /workers")).redis).toBe("down"));
  const later = await submit(bug.wrongPatch);
  await eventually(() => expect(gated.runs().some(isRunning)).toBe(false));

  await fleet.redis.start();
  await ends(id, "resolved");
  await ends(later.prediction_id, "tests_failed");
  expect(job()).toMatchObject({ attempts: 1 });
  expect(db.select().from(evaluations).all()).toHaveLength(CONTROLS + 2);
  worker.child.kill();
  const { status, stderr } = await worker.ended;
  expect(status).toBe(0);
  const shown = stderr + JSON.stringify(await fleet.ask("GET /settings"));
  for (const secret of [REDIS_PASSWORD, WORKER_TOKEN]) expect(shown).not.toContain(secret);
});

test("a job that Redis loses on its way to the only worker is given out again", async (context) => {
  const { fleet, worker, gated, db, id, ends } = await midGrading(context);
  gated.letThrough();
  await ends(id, "resolved");
  // As the coordinator leaves a job that it has posted: the worker's, though the worker has never heard of it.
  const lost = { state: "running", lease_until: steadyNow() + 1000 } as const;
  const measured = db
    .select()
    .from(jobs)
    .all()
    .find(({ kind }) => kind === "measure");
  const { workers } = await fleet.ask("GET /workers");
  db.update(jobs)
    .set({ ...lost, lease_owner: workers[1].id, attempts: 1 })
    .where(eq(jobs.id, measured.id))
    .run();
  await eventually(async () =>
    expect(await fleet.ask(`GET /jobs/${measured.id}`)).toMatchObject({ state: "done", attempts: 2, worker: "one" }),
  );
  expect(worker.child.exitCode).toBeNull();
});

test("a worker keeps its result while the server is dead, and the next server takes it", async (context) => {
  const { fleet, gated, db, id, job, ends } = await midGrading(context);
  await fleet.server.stop("SIGKILL");
  gated.letThrough();
  await eventually(() => expect(job().lease_until).toBeLessThan(steadyNow()));
  await fleet.startServerAgain();
  await ends(id, "resolved");
  expect(job()).toMatchObject({ attempts: 1, worker: "one" });
  expect(gated.runs()).toHaveLength(1);
  expect(db.select().from(evaluations).all()).toHaveLength(CONTROLS + 1);
});

test("cancelling ends the run on the worker, and a stopped worker hands its job back uncounted", async (context) => {
  const { fleet, worker, gated, id, job, ends } = await midGrading(context);
  await eventually(async () => expect((await fleet.ask(`GET /jobs/${job().id}/log`)).text).toContain("node --test"));
  await fleet.ask(`POST /jobs/${job().id}/cancel`);
  await eventually(() => expect(gated.runs().some(isRunning)).toBe(false));

  await fleet.ask(`POST /jobs/${job().id}/retry`);
  await eventually(() => expect(gated.runs()).toHaveLength(2));
  worker.child.kill();
  expect((await worker.ended).status).toBe(0);
  expect(job()).toMatchObject({ state: "queued", attempts: 0 });
  expect(await fleet.ask("GET /workers")).toMatchObject({
    workers: [{ name: null }],
    queues: [{ kind: "evaluate", queued: 1, taken_by: "nobody" }],
  });

  // The server's opt-in doesn't reach a machine that has no engine and has not opted in itself.
  await fleet.ask("PUT /settings/allow-unisolated", { allow: true });
  fleet.startWorker("unwilling", {});
  await fleet.workersJoined(1);
  expect((await fleet.ask("GET /workers")).workers[1].hindrances).toEqual([expect.stringContaining("runs no tests")]);
  expect(await fleet.ask("GET /status")).toMatchObject({ awaits_workers: true });
  gated.letThrough();
  fleet.startWorker("two");
  await ends(id, "resolved");
  expect(job()).toMatchObject({ attempts: 1, worker: "two" });
});

test("a worker's model calls are stored and capped at the server, and one with another model gets none", async (context) => {
  skipIfMissing(context, missingRedis());
  const model = await startModel();
  onTestFinished(model.close);
  const fleet = await startFleet(temporaryFolder(), { ...model.env, BUGSMITH_LLM_DAY_CAP_TOKENS: "3000" });
  fleet.startWorker("alike", { ...LOCAL, ...model.env, BUGSMITH_LLM_API_KEY: "the-workers-key" });
  fleet.startWorker("other", { ...LOCAL, ...model.env, BUGSMITH_LLM_MODEL: "another" });
  await fleet.workersJoined(2);
  await fleet.here.run("import", issueFolder(...numbered(5)));

  const { db } = fleet.here.open().context;
  const endings = () =>
    db
      .select()
      .from(jobs)
      .all()
      .map(({ state, cause, worker }) => [state, cause, worker]);
  const [done, capped] = [
    ["done", null, "alike"],
    ["paused", "day_cap", "alike"],
  ];
  await eventually(() => expect(endings()).toEqual([done, done, done, capped, capped]));
  expect(db.select().from(modelCalls).all()).toHaveLength(3);
  expect(model.requests.map(({ headers }) => headers.authorization)).toEqual(Array(3).fill("Bearer the-workers-key"));
  expect((await fleet.here.run("list", "candidates")).json.filter(({ verdict }) => verdict)).toHaveLength(3);
});

test("in containers, a patch goes to the worker that has its image", async (context) => {
  skipIfMissing(context, missingRedis() ?? missingEngine("node"));
  const fleet = await startFleet();
  fleet.startWorker("second", WITH_ENGINE);
  await fleet.workersJoined(1);
  await fleet.here.verifyAndApprove(bug);
  await fleet.here.run("release", "v1");
  // It comes first by name, and has more room.
  fleet.startWorker("first", { ...WITH_ENGINE, BUGSMITH_CONCURRENCY: "4" });
  await fleet.workersJoined(2);

  const { json } = await fleet.here.run(
    "evaluate",
    predictionsFile({ [ID]: bug.rightPatch }),
    "--release=v1",
    "--name=a",
  );
  expect(json.resolved_ids).toEqual([ID]);
  const { db } = fleet.here.open().context;
  expect(db.select().from(evaluations).all().at(-1)).toMatchObject({ build: { sandbox: ENGINE, reused: true } });
  expect(
    db
      .select()
      .from(jobs)
      .all()
      .findLast(({ kind }) => kind === "evaluate"),
  ).toMatchObject({ worker: "second" });
});

test("an agent runs on a worker, and the server has its calls, its trajectory and its grade", async (context) => {
  skipIfMissing(context, missingRedis() ?? missingEngine("node"));
  const model = await startModel(inTurn(FIX_COMMAND, "done"));
  onTestFinished(model.close);
  const alone = new Installation(WITH_ENGINE);
  await alone.verifyAndApprove(bug, "--whole-patch");
  await alone.run("release", "v1");
  await alone.run("agent", "define", "small", "--command", smallAgentCommand());
  const fleet = await startFleet(alone.data, model.env);
  fleet.startWorker("one", { ...WITH_ENGINE, ...model.env });
  await fleet.workersJoined(1);

  const { json } = await fleet.here.run("agent", "run", "small", "--release", "v1");
  expect(json).toMatchObject({ state: "graded", reason: null, resolved: 1 });
  const [{ job_id, prediction_id }] = json.attempts;
  expect(await fleet.ask(`GET /jobs/${job_id}`)).toMatchObject({ worker: "one" });
  expect(await fleet.ask(`GET /predictions/${prediction_id}`)).toMatchObject({ usage: { model_calls: 2 } });
  expect((await fleet.ask(`GET /predictions/${prediction_id}/trajectory`)).steps.at(-1).text).toBe("done");
  expect((await fleet.here.run("check")).status).toBe(0);
});
