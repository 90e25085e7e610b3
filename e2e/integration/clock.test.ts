import { afterEach, describe, expect, test, vi } from "vitest";
import { queueJudging } from "../../server/collect/judge/queue";
import { HOUR_MS } from "../../server/engine/base/time";
import { checkPassword } from "../../server/platform/accounts/sign-in";
import { createRateLimit } from "../../server/platform/http/gate";
import { cancelJob, resumeJobs, retryJob } from "../../server/platform/jobs/control";
import { enqueue } from "../../server/platform/jobs/queue";
import { ATTEMPTS } from "../../server/platform/rules/accounts";
import { deliverNext, queueDelivery } from "../../server/platform/webhook/deliver";
import { completeJob, failJob, takeNextJob } from "../../server/platform/workers/attempts";
import { announceWorker, findLiveWorker } from "../../server/platform/workers/fleet";
import { runningMs, workOn } from "../../server/reproduce/rounds/record";
import { judgeByKeyword } from "../support/model";
import { Installation } from "./installation";
import { judgingWorker } from "./judging-worker";

const JOB = { kind: "assemble", subject: "a", batch: "candidate:a", title: "A bug", priority: 0 } as const;
const soon = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 50 });
const pass = (milliseconds: number) => vi.advanceTimersByTime(milliseconds);

function stoppedClocks() {
  vi.useFakeTimers({ toFake: ["Date", "hrtime", "performance"] });
  pass(HOUR_MS);
}

afterEach(() => void vi.useRealTimers());

describe.each([
  ["back", -HOUR_MS],
  ["forward", HOUR_MS],
])("with the clock set %s an hour", (_direction, step) => {
  const setClock = () => vi.setSystemTime(Date.now() + step);

  test("a cancelled job gives up its slot", async () => {
    const { model, context, job } = await judgingWorker(2, (request, count) =>
      count === 1 ? "hang" : judgeByKeyword(request, count),
    );
    await soon(() => expect(model.requests).toHaveLength(1));
    setClock();
    cancelJob(context, 1);
    await soon(() => expect(job(2).state).toBe("done"));
  });

  test("a lease, a worker's heartbeat and a back-off last as long as ever", () => {
    stoppedClocks();
    const { context } = new Installation().open();
    enqueue(context, JOB);
    takeNextJob(context, "one");
    announceWorker(context, "one", null);
    setClock();
    pass(14_000);
    expect([takeNextJob(context, "two"), findLiveWorker(context)?.id]).toEqual([undefined, "one"]);
    pass(2000);
    expect(findLiveWorker(context)).toBeUndefined();

    failJob(context, takeNextJob(context, "two"), "network", "No route.");
    setClock();
    expect(takeNextJob(context, "two")).toBeUndefined();
    pass(4000);
    expect(takeNextJob(context, "two")).toMatchObject({ attempts: 3 });
  });

  test("the limits on requests and on wrong passwords last as long as ever", async () => {
    stoppedClocks();
    const { context } = new Installation().open();
    const limit = createRateLimit(1);
    const guess = () => checkPassword(context, { email: "who@example.test", password: "wrong" }, "192.0.2.1");
    limit(null, "192.0.2.1");
    await Promise.all(Array.from({ length: ATTEMPTS.accountFromAddress }, guess));
    setClock();
    expect(limit(null, "192.0.2.1")).toBe(60);
    await expect(guess()).rejects.toMatchObject({ seconds: ATTEMPTS.windowMs / 1000 });
    pass(ATTEMPTS.windowMs);
    expect([limit(null, "192.0.2.1"), await guess()]).toEqual([0, null]);
  });

  test("the repair budget counts the time that a job has really run", () => {
    stoppedClocks();
    const { context } = new Installation().open();
    const counted = () => runningMs(workOn(context, "a").jobs);
    enqueue(context, JOB);
    const job = takeNextJob(context, "one");
    setClock();
    pass(5000);
    expect(counted()).toBe(5000);
    completeJob(context, job, () => null);
    pass(5000);
    expect(counted()).toBe(5000);
  });

  test("a failed delivery is not held up", async () => {
    stoppedClocks();
    const { context } = new Installation().open();
    const deliver = () => deliverNext(context, { send: async () => "It is down." }, new AbortController().signal);
    queueDelivery(context, "release.published", {});
    await deliver();
    setClock();
    pass(5000);
    expect([await deliver(), await deliver()]).toEqual([true, false]);
  });
});

test("no lease, wait or heartbeat from before the machine's restart holds after it", () => {
  stoppedClocks();
  pass(24 * HOUR_MS);
  const { context } = new Installation().open();
  for (const subject of ["waiting", "running"]) enqueue(context, { ...JOB, subject });
  failJob(context, takeNextJob(context, "one"), "network", "No route.");
  takeNextJob(context, "one");
  announceWorker(context, "one", null);

  vi.useRealTimers();
  stoppedClocks();
  expect(findLiveWorker(context)).toBeUndefined();
  expect([takeNextJob(context, "two")?.subject, takeNextJob(context, "two")?.subject]).toEqual(["running", "waiting"]);
});

describe("a job that is told to come back in a year", () => {
  async function parked() {
    const setUp = await judgingWorker(1, (request, count) =>
      count === 1 ? { status: 429, headers: { "retry-after": "31536000" } } : judgeByKeyword(request, count),
    );
    await soon(() => expect(setUp.job()).toMatchObject({ state: "paused", cause: "rate_limit" }));
    return setUp;
  }

  test("waits for about an hour", async () => {
    const { context, job } = await parked();
    const now = process.hrtime.bigint();
    const stateAfter = (minutes: number) => {
      vi.setSystemTime(vi.getRealSystemTime() + minutes * 60_000);
      const clock = vi.spyOn(process.hrtime, "bigint").mockReturnValue(now + BigInt(minutes * 60e9));
      resumeJobs(context);
      clock.mockRestore();
      return job().state;
    };
    expect([stateAfter(50), stateAfter(62)]).toEqual(["paused", "queued"]);
  });

  test.for(["judge", "retry"])("is tried at once when someone asks again, by %s", async (how) => {
    const { context, ids, job } = await parked();
    if (how === "judge") queueJudging(context, ids);
    else retryJob(context, 1);
    await soon(() => expect(job().state).toBe("done"));
  });
});
