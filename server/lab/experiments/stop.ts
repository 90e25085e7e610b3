import { and, eq, ne } from "drizzle-orm";
import { jobs } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import { atomically, authorise, type Context, cancelJob, isOpenJob, retryStuckJobs } from "../../platform";
import type { ExperimentView } from "../views/learning";
import { getExperiment } from "./read";
import { batchOf, findExperiment } from "./trials";

/** By default, patches that are in are still graded, which costs no tokens. */
export function stopBatch(context: Context, batch: string, { gradingToo = false } = {}): void {
  const isOwn = and(eq(jobs.batch, batch), gradingToo ? undefined : ne(jobs.kind, "evaluate"), isOpenJob);
  for (const { id } of context.db.select({ id: jobs.id }).from(jobs).where(isOwn).all()) cancelJob(context, id);
}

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
