import { expect, onTestFinished, test } from "vitest";
import { CouldNotRun, Refusal } from "../../server/engine/base/errors";
import { buildFailure } from "../../server/engine/host/tool-errors";
import { getSubmission } from "../../server/grade/submissions/read";
import { submitPredictions } from "../../server/grade/submissions/submit";
import { endOfError } from "../../server/platform/rules/workers/protocol";
import { work } from "../../server/platform/workers/worker";
import { FIXTURE_INSTANCE, unpackFixture } from "../support/fixtures";
import { nodeBugRepository } from "../support/repositories";
import { eventually, Installation, LOCAL } from "./installation";

// e2e/alone/full-disk.test.ts fills a real disk.
test("a run that ends on a full disk is no result and no attempt, and is repeated when there is room", async () => {
  const { context, ports } = new Installation(LOCAL, unpackFixture()).open();
  const prediction = { instance_id: FIXTURE_INSTANCE, model_patch: nodeBugRepository("harness").rightPatch };
  const file = { name: "predictions.jsonl", bytes: Buffer.from(JSON.stringify(prediction)) };
  const { id } = submitPredictions(context, { release: "v1", name: "late", reuse: false }, file);
  const job = () => context.db.$client.prepare("select * from jobs order by id desc").get();

  // There is room when the first run starts, and none when it ends.
  const room = [true, false];
  const hasRoom = () => room.shift() ?? true;
  const stop = new AbortController();
  const working = work(context, { ...ports, hasRoom }, { id: "worker", signal: stop.signal });
  onTestFinished(() => {
    stop.abort();
    return working;
  });
  await eventually(() => expect(job()).toMatchObject({ state: "queued", cause: "disk_full", attempts: 0 }));
  expect(getSubmission(context, id)).toMatchObject({ state: "grading" });
  await eventually(() => expect(getSubmission(context, id)).toMatchObject({ state: "graded", resolved: 1 }));
  expect(job()).toMatchObject({ state: "done", attempts: 1, error: null });
});

const failedInstall = (log: string) =>
  buildFailure({ exitCode: 1, log } as Parameters<typeof buildFailure>[0], { timeoutSeconds: 60 });

test.for<[string, unknown]>([
  ["disk_full", Object.assign(new Error("database or disk is full"), { code: "SQLITE_FULL" })],
  ["disk_full", new Error("A query failed", { cause: Object.assign(new Error(), { code: "ENOSPC" }) })],
  ["disk_full", new CouldNotRun("engine_down", "podman: write /var/lib/layer: no space left on device")],
  ["disk_full", failedInstall("npm error nospc ENOSPC: no space left on device, write\n")],
  ["build_failed", failedInstall("Error: ENOSPC: System limit for number of file watchers reached\n")],
  ["bad_input", new Refusal("bad_input", 'There is no commit "no space left on device".')],
])("a job's error has the cause %s: %s", ([why, error]) => {
  expect(endOfError(error)).toMatchObject({ why, ending: why === "disk_full" ? "paused" : "failed" });
});
