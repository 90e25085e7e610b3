import type { StatusView } from "../../views/system";
import { authorise, type Context } from "../context";
import { countMyTurns } from "../instances/current";
import { listPauses } from "../jobs/paused";
import { countActiveJobs } from "../jobs/read";
import { countOpen } from "../triage/queue";
import { awaitsWorkers, findLiveWorker } from "../workers/fleet";
import { allowsUnisolated } from "./opt-in";

export function getStatus(context: Context): StatusView {
  authorise(context, "curator");
  const worker = findLiveWorker(context);
  return {
    worker_running: worker !== undefined,
    awaits_workers: awaitsWorkers(worker),
    sandbox: worker?.sandbox ?? null,
    allow_unisolated: allowsUnisolated(context),
    active_jobs: countActiveJobs(context),
    paused: listPauses(context),
    awaiting_triage: countOpen(context).all,
    awaiting_review: countMyTurns(context),
  };
}
