import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { jobs, verifications, workers } from "../../db/schema";
import { getStatus } from "../../server/main/system/overview";
import { cancelJob, retryJob } from "../../server/platform/jobs/control";
import { enqueue } from "../../server/platform/jobs/queue";
import { findJob, listActiveJobs, listJobs, readJobLog } from "../../server/platform/jobs/read";
import { addBug } from "../../server/reproduce/candidates/add";
import { getCandidate } from "../../server/reproduce/candidates/read";
import { temporaryFolder } from "../support/cli";
import { BUG_TEST, nodeBugRepository, temporaryFile, toolsTest } from "../support/repositories";
import { eventually, Installation, isRunning, LOCAL, reproduceArguments } from "./installation";

const bug = nodeBugRepository("harness");
const VERIFY_JOB = 2;

/** A test of the bug that tells its process id, and then waits until it is let through. */
function gatedBug() {
  const folder = temporaryFolder();
  const [pidFile, gate] = [join(folder, "pid"), join(folder, "gate")];
  const waiting = `import { existsSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
writeFileSync(${JSON.stringify(pidFile)}, process.pid + "\\n");
while (!existsSync(${JSON.stringify(gate)})) await setTimeout(20);`;
  const content = toolsTest(waiting, BUG_TEST);
  return {
    request: {
      source: { kind: "git", repo: bug.path, fix: bug.fix },
      issue: bug.issue,
      test: { name: "gated.test.js", content },
    },
    args: [...reproduceArguments(bug), "--test", temporaryFile("gated.test.js", content)],
    letThrough: () => writeFileSync(gate, ""),
    started: () =>
      eventually(() => {
        const text = readFileSync(pidFile, "utf8");
        expect(text).toMatch(/^\d+\n$/);
        return Number(text);
      }),
  };
}

function setUp() {
  // A killed process can't remove its temporary files, so they go where the tests remove them.
  const installation = new Installation({ ...LOCAL, TMPDIR: temporaryFolder() });
  const { context } = installation.open();
  const verified = (id: string) => eventually(() => expect(getCandidate(context, id).state).toBe("verified"));
  return { installation, context, gated: gatedBug(), verified };
}

const ended = (pid: number) => eventually(() => expect(isRunning(pid)).toBe(false));

test("among several workers, each job is claimed once", async () => {
  const { installation, context } = setUp();
  const started = [1, 2, 3].map(() => installation.start("worker"));
  await eventually(() => expect(context.db.select().from(workers).all()).toHaveLength(3));
  for (let number = 1; number <= 300; number++) {
    enqueue(context, { kind: "assemble", subject: `missing-${number}`, batch: "many", title: "A job", priority: 0 });
  }
  await eventually(() => expect(listActiveJobs(context)).toEqual([]));

  const attempts = context.db
    .select()
    .from(jobs)
    .all()
    .map((job) => [job.attempts, readJobLog(context, job.id, 0).text]);
  expect(attempts).toEqual(Array(300).fill([1, expect.stringMatching(/^\nCould not run: [^\n]+\n$/)]));
  for (const { child } of started) child.kill();
  expect(await Promise.all(started.map((worker) => worker.ended))).toMatchObject(Array(3).fill({ status: 0 }));
  expect(getStatus(context).worker_running).toBe(false);
});

test("a job's log can be followed while it runs", async () => {
  const { installation, context, gated, verified } = setUp();
  const { id } = addBug(context, gated.request);
  installation.start("worker");
  await gated.started();
  const head = await eventually(() => {
    const log = readJobLog(context, VERIFY_JOB, 0);
    expect(log).toMatchObject({ active: true, text: expect.stringContaining("$ node --test test/gated.test.js") });
    return log;
  });
  expect(getCandidate(context, id).reason).toBe("Running the tests before the fix, 1 of 3");

  gated.letThrough();
  await verified(id);
  const tail = readJobLog(context, VERIFY_JOB, head.next);
  expect(tail).toMatchObject({ active: false, text: expect.stringContaining("\nVerified.") });
  expect(head.text + tail.text).toBe(readJobLog(context, VERIFY_JOB, 0).text);
});

test("cancelling stops a running test and stores no verdict, and a retry starts afresh", async () => {
  const { installation, context, gated, verified } = setUp();
  const command = installation.start(...gated.args);
  const pid = await gated.started();
  cancelJob(context, VERIFY_JOB);
  const { status, json } = await command.ended;
  expect(json).toMatchObject({ state: "error", cause: "cancelled" });
  expect(status).toBe(1);
  await ended(pid);
  expect(context.db.select().from(verifications).all()).toEqual([]);

  gated.letThrough();
  retryJob(context, VERIFY_JOB);
  installation.start("worker");
  await verified(json.candidate_id);
});

test("after SIGTERM the job is handed back uncounted, and the same command resumes it", async () => {
  const { installation, context, gated } = setUp();
  const command = installation.start(...gated.args);
  const pid = await gated.started();
  command.child.kill("SIGTERM");
  expect(await command.ended).toMatchObject({ status: 1, json: { error: expect.stringContaining("stays queued") } });
  await ended(pid);
  expect(findJob(context, VERIFY_JOB)).toMatchObject({ state: "queued", attempts: 0 });

  gated.letThrough();
  expect((await installation.run(...gated.args)).json.state).toBe("verified");
  expect(listJobs(context)).toMatchObject([{ kind: "suite" }, { kind: "verify", attempts: 1 }, { kind: "assemble" }]);
});

test("after SIGKILL the test dies with its worker, and another worker resumes when the lease expires", async () => {
  const { installation, context, gated, verified } = setUp();
  const { id } = addBug(context, gated.request);
  const worker = installation.start("worker");
  const pid = await gated.started();
  worker.child.kill("SIGKILL");
  await ended(pid);

  gated.letThrough();
  context.db.update(jobs).set({ lease_until: 0 }).run();
  installation.start("worker");
  await verified(id);
  expect(findJob(context, VERIFY_JOB).attempts).toBe(2);
  // The suite, which follows, stores a copy of it.
  expect(
    context.db
      .select()
      .from(verifications)
      .all()
      .filter(({ suite }) => !suite),
  ).toHaveLength(1);
});

test("a command beside a standing worker runs its own jobs, under its own settings", async () => {
  const { installation, context } = setUp();
  installation.with({}).start("worker");
  await eventually(() =>
    expect(getStatus(context)).toMatchObject({ worker_running: true, sandbox: { kind: "local" } }),
  );
  expect(await installation.reproduce(bug)).toMatchObject({ status: 0, json: { state: "verified" } });
});

test("a command waits for a job that a standing worker already has", async () => {
  const { installation, context, gated } = setUp();
  installation.start("worker");
  const { id } = addBug(context, gated.request);
  await gated.started();
  const command = installation.with({}).start("reproduce", id);
  await new Promise((resolve) => command.child.stderr?.once("data", resolve));

  gated.letThrough();
  expect(await command.ended).toMatchObject({ status: 0, json: [{ state: "verified" }] });
  expect(listJobs(context).map(({ kind }) => kind)).toEqual(["suite", "verify", "assemble"]);
});
