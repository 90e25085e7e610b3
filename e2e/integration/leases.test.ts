import { beforeEach, expect, test, vi } from "vitest";
import type { Context } from "../../server/platform/context";
import { cancelJob, cancelPausedJobs, retryJob } from "../../server/platform/jobs/control";
import { enqueue, PRIORITY, releaseLeases, renewLeases } from "../../server/platform/jobs/queue";
import { findJob, type Job, listJobs, searchJobs } from "../../server/platform/jobs/read";
import { completeJob, failJob, takeNextJob } from "../../server/platform/workers/attempts";
import { Installation } from "./installation";

const JOB = { kind: "assemble", subject: "a", batch: "candidate:a", title: "A bug", priority: 0 } as const;
let context: Context;

const pass = (seconds: number) => vi.advanceTimersByTime(seconds * 1000);
const claim = (worker: string) => takeNextJob(context, worker) as Job;

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["Date", "hrtime"] });
  pass(1);
  context = new Installation().open().context;
  enqueue(context, JOB);
  return () => vi.useRealTimers();
});

test("the same job is queued once, and the more urgent is claimed first", () => {
  enqueue(context, JOB);
  enqueue(context, { ...JOB, subject: "urgent", priority: -1 });
  expect([claim("one")?.subject, claim("one")?.subject, claim("one")]).toEqual(["urgent", "a", undefined]);
});

function queueBatch(batch: string, size: number, priority: number) {
  for (let index = 0; index < size; index++) enqueue(context, { ...JOB, batch, subject: `${batch}${index}`, priority });
}

test("a small submission takes turns with a large one that came first", () => {
  cancelJob(context, 1);
  queueBatch("large", 50, PRIORITY.submission);
  const next = (count: number) => Array.from({ length: count }, () => claim("one").subject).join(" ");
  expect(next(3)).toBe("large0 large1 large2");
  queueBatch("small", 2, PRIORITY.submission);
  expect(next(6)).toBe("large3 small0 large4 small1 large5 large6");
});

test("submissions leave every fourth claim to less urgent work, while there is any", () => {
  cancelJob(context, 1);
  queueBatch("large", 50, PRIORITY.submission);
  queueBatch("kept", 2, PRIORITY.kept);
  const batches = Array.from({ length: 12 }, (_, started) => takeNextJob(context, "one", { started })?.batch[0]);
  expect(batches.join("")).toBe("lllklllkllll");
});

test("carried submissions get some of those claims, and leave the others", () => {
  cancelJob(context, 1);
  queueBatch("large", 20, PRIORITY.submission);
  queueBatch("carried", 20, PRIORITY.carried);
  queueBatch("kept", 1, PRIORITY.kept);
  const batches = Array.from({ length: 16 }, (_, started) => takeNextJob(context, "one", { started })?.batch[0]);
  expect(batches.join("")).toBe("lllclllklllclllc");
});

test("an attempt that was handed back can't end the next one of the same worker", () => {
  const stale = claim("one");
  releaseLeases(context, "one");
  pass(1);
  expect(claim("one")).toMatchObject({ id: 1, attempts: stale.attempts });
  expect(completeJob(context, stale, () => expect.unreachable())).toBe(false);
});

test("a lease holds while it is renewed, and expires when it is not", () => {
  claim("one");
  pass(14);
  expect(renewLeases(context, "one")).toEqual(new Set([1]));
  pass(14);
  expect(claim("two")).toBeUndefined();
  pass(2);
  expect(claim("two")).toMatchObject({ id: 1, attempts: 2 });
});

test("a worker that lost its lease can change nothing", () => {
  const stale = claim("one");
  pass(16);
  const current = claim("two");
  const commits: string[] = [];

  expect(renewLeases(context, "one")).toEqual(new Set());
  failJob(context, stale, "bad_input", "Too late.");
  releaseLeases(context, "one");
  completeJob(context, stale, () => commits.push("one"));
  completeJob(context, current, () => commits.push("two"));
  expect(commits).toEqual(["two"]);
  expect(findJob(context, 1)).toMatchObject({ state: "done", error: null });
});

test("a commit that fails leaves neither its writes nor a finished job", () => {
  const commit = () => {
    enqueue(context, { ...JOB, subject: "next" });
    throw new Error("The disk is full.");
  };
  expect(() => completeJob(context, claim("one"), commit)).toThrow("The disk is full.");
  expect(listJobs(context)).toMatchObject([{ id: 1, state: "running" }]);
});

test("trouble that may pass is retried after 2 s, then after 4 s, and then given up", () => {
  let job = claim("one");
  for (const seconds of [2, 4]) {
    failJob(context, job, "network", "No route.");
    pass(seconds - 0.1);
    expect(claim("one")).toBeUndefined();
    pass(0.1);
    job = claim("one");
  }
  failJob(context, job, "network", "No route.");
  expect(findJob(context, 1)).toMatchObject({ state: "failed", attempts: 3, cause: "network", error: "No route." });
});

test("bad input is not retried until someone asks, and then only once", () => {
  failJob(context, claim("one"), "bad_input", "No such commit.");
  pass(60);
  expect(claim("one")).toBeUndefined();
  expect(retryJob(context, 1)).toMatchObject({ id: 2, state: "queued", attempts: 0 });
  expect(() => retryJob(context, 1)).toThrow("needs no retry");
});

test("a job whose worker dies three times is given up", () => {
  for (const worker of ["one", "two", "three"]) {
    expect(claim(worker)).toMatchObject({ id: 1 });
    pass(16);
  }
  expect(claim("four")).toBeUndefined();
  expect(findJob(context, 1)).toMatchObject({ state: "failed", cause: "interrupted" });
});

test("a job that a command queued is kept for that command while it lives", () => {
  cancelJob(context, 1);
  enqueue({ ...context, reserveFor: "command" }, JOB);
  expect(claim("standing")).toBeUndefined();
  pass(16);
  expect(claim("standing")).toMatchObject({ id: 2 });
});

test("a cancelled job can't be completed", () => {
  const job = claim("one");
  cancelJob(context, 1);
  expect(completeJob(context, job, () => expect.unreachable())).toBe(false);
  expect(() => cancelJob(context, 1)).toThrow("has already ended");
});

test("jobs are found by state and kind, page by page, and the paused ones are cancelled together", () => {
  queueBatch("many", 45, PRIORITY.background);
  enqueue(context, { ...JOB, kind: "judge" });
  completeJob(context, claim("one"), () => {});
  context.db.$client.exec("update jobs set state = 'paused' where id > 3");
  const ids = (request) => searchJobs(context, request).map(({ id }) => id);
  expect(ids({ state: "paused" })).toHaveLength(44);
  expect(ids({ state: "paused", kind: "assemble", limit: 2 })).toEqual([46, 45]);
  expect(ids({ state: "paused", before: 6 })).toEqual([5, 4]);
  expect([ids({ kind: "judge" }), ids({ state: "done" })]).toEqual([[47], [1]]);

  expect(cancelPausedJobs(context)).toEqual({ cancelled: 44 });
  expect([ids({ state: "paused" }), ids({ state: "queued" })]).toEqual([[], [3, 2]]);
});
