import { countOpen } from "../../collect";
import {
  allowsUnisolated,
  authorise,
  awaitsWorkers,
  type Context,
  countActiveJobs,
  findLiveWorker,
  listPauses,
} from "../../platform";
import { countMyTurns } from "../../review";
import type { StatusView } from "../views/system";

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
