import { onTestFinished } from "vitest";
import { readPaths } from "../../server/collect/imports/files/read";
import { importRecords } from "../../server/collect/imports/import";
import { queueJudging } from "../../server/collect/judge/queue";
import { findJob } from "../../server/platform/jobs/read";
import { work } from "../../server/platform/workers/worker";
import { issueFolder, numbered } from "../support/issues";
import { type Script, startModel } from "../support/model";
import { Installation } from "./installation";

/** Issues that are queued for the judge, and a worker with one slot in this process. It is the cheapest real work. */
export async function judgingWorker(issues: number, script: Script) {
  const model = await startModel(script);
  const app = new Installation({ ...model.env, BUGSMITH_CONCURRENCY: "1" });
  const { context, ports } = app.open();
  await importRecords(context, readPaths([{ name: "issues", path: issueFolder(...numbered(issues)) }]));
  const ids = queueJudging(context, []);
  const stop = new AbortController();
  const working = work(context, ports, { id: "worker", signal: stop.signal });
  working.catch(() => {});
  onTestFinished(async () => {
    stop.abort();
    model.close();
    await working;
  });
  return { app, model, context, ids, job: (id = 1) => findJob(context, id) };
}
