import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { enqueue } from "../../server/platform/jobs/queue";
import { takeNextJob } from "../../server/platform/workers/attempts";
import { clientOf } from "../support/accounts";
import { unpackFixture } from "../support/fixtures";
import { judgeByKeyword } from "../support/model";
import { startServer } from "../support/server";
import { eventually, Installation, LOCAL } from "./installation";
import { judgingWorker } from "./judging-worker";
import { member } from "./team";

/** Gives the function that lets go. */
function holdWriteLock({ data }: { data: string }) {
  const other = new Sqlite(join(data, "bugsmith.db"));
  other.exec("begin immediate");
  onTestFinished(() => void other.close());
  return () => void other.close();
}

test("while the lock is held reads go on, writes get a clear answer, and the worker lives", async () => {
  const app = new Installation();
  const { context } = app.open();
  const { token } = member(context, "admin");
  const log: string[] = [];
  const server = await startServer({ data: app.data, onLog: (line) => log.push(line) });
  onTestFinished(() => void server.stop());
  const workers = () => context.db.$client.prepare("select id, seen_at from workers").all();
  await eventually(() => expect(workers()).toHaveLength(1));
  const ask = clientOf(server, token);

  const letGo = holdWriteLock(app);
  const [worker] = workers();
  const command = app.run("review-policy", "--reviews", "2");
  const answered: string[] = [];
  const write = ask("PATCH /review-policy", { reviews_needed: 2 }).finally(() => answered.push("write"));
  await sleep(200);
  // A token's first use is one that would be noted.
  expect((await ask("/jobs")).status).toBe(200);
  expect((await ask("POST /invitations/look-up", { secret: "none" })).status).toBe(404);
  expect(answered).toEqual([]);
  expect((await fetch(`${server.url}/jobs`, { headers: token })).status).toBe(200);
  expect(await app.run("list", "instances")).toMatchObject({ status: 0, json: [] });

  const message = expect.stringContaining("Another process is writing to the database");
  expect(await write).toMatchObject({ status: 503, body: { message } });
  expect((await write).headers.get("retry-after")).toBe("5");
  expect(await command).toMatchObject({ status: 1, json: { error: message } });

  const patient = ask("PATCH /review-policy", { reviews_needed: 3 });
  await sleep(300);
  letGo();
  expect(await patient).toMatchObject({ status: 200, body: { reviews_needed: 3 } });
  await eventually(() => expect(workers()[0].seen_at).toBeGreaterThan(worker.seen_at));
  expect(workers()).toMatchObject([{ id: worker.id }]);
  expect(log.join()).not.toContain("The worker ended");
});

test("a release is exported, and its board read, while the lock is held", async () => {
  const app = new Installation(LOCAL, unpackFixture());
  app.open().context.db.$client.exec("delete from score_sheets");
  holdWriteLock(app);
  const [board, { rows }] = await Promise.all([app.run("leaderboard", "v1"), app.exported("v1")]);
  expect([board.status, rows.length]).toEqual([0, 1]);
});

test("a worker that is locked out keeps its result, and takes no job whose lease nobody could renew", async () => {
  let lock = (): void => {};
  const locked = new Promise<void>((resolve) => {
    lock = resolve;
  });
  const { app, model, context, job } = await judgingWorker(1, (request, count) =>
    locked.then(() => judgeByKeyword(request, count)),
  );
  await eventually(() => expect(model.requests).toHaveLength(1));
  enqueue(context, { kind: "assemble", subject: "a", batch: "candidate:a", title: "Another's", priority: 0 });
  takeNextJob(context, "other");
  context.db.$client.exec("update jobs set lease_until = lease_until - 12000 where id = 2");

  const letGo = holdWriteLock(app);
  lock();
  await sleep(6000);
  letGo();
  await eventually(() => expect(job().state).not.toBe("running"));
  expect(job()).toMatchObject({ state: "done", attempts: 1 });
  expect(model.requests).toHaveLength(1);
  await sleep(500);
  expect(job(2)).toMatchObject({ lease_owner: "other", attempts: 1 });
});
