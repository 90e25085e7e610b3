import { ne } from "drizzle-orm";
import { jobs } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import { atomically, authorise, type Context, cancelBatch, retryStuckJobs } from "../../platform";
import type { ExperimentView } from "../views/learning";
import { getExperiment } from "./read";
import { batchOf, findExperiment } from "./trials";

/** Patches that are in are still graded, which costs no tokens. */
export const stopBatch = (context: Context, batch: string): void =>
  cancelBatch(context, batch, ne(jobs.kind, "evaluate"));

function changing(context: Context, id: number, change: (batch: string) => unknown): ExperimentView {
  authorise(context, "curator");
  return atomically(context, () => {
    const experiment = findExperiment(context, id);
    if (experiment.loop_id) {
      throw new Refusal("conflict", `Experiment ${id} is part of loop ${experiment.loop_id}. Stop or resume that.`);
    }
    change(batchOf(experiment));
    return getExperiment(context, id);
  });
}

export const stopExperiment = (context: Context, id: number): ExperimentView =>
  changing(context, id, (batch) => stopBatch(context, batch));

/** Goes on with what was stopped or could not run. A run that has a result is never repeated. */
export const resumeExperiment = (context: Context, id: number): ExperimentView =>
  changing(context, id, (batch) => retryStuckJobs(context, { batch }));
