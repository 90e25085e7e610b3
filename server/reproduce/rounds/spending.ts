import { and, eq, gte, sql } from "drizzle-orm";
import { preparedOnce } from "../../../db/prepared";
import { jobs, modelCalls } from "../../../db/schema";
import { BATCH, type Context, type Job } from "../../platform";
import type { Used } from "../rules/budget";
import type { Spent } from "../rules/pipeline";
import { isModelAction } from "../rules/round";
import { type Attempt, roundsOf } from "./record";

export interface Work {
  jobs: Job[];
  calls: (Spent & { id: number; job_id: number; model: string; prompt_version: string; counted_usd: number })[];
}

const isOwn = and(eq(jobs.batch, sql.placeholder("batch")), gte(jobs.id, sql.placeholder("fromJob")));
const ownJobs = preparedOnce((db) => db.select().from(jobs).where(isOwn).orderBy(jobs.id));
const ownCalls = preparedOnce((db) =>
  db
    .select({
      id: modelCalls.id,
      job_id: jobs.id,
      model: sql<string>`coalesce(${modelCalls.model}, ${modelCalls.model_asked})`,
      prompt_version: modelCalls.prompt_version,
      tokens: modelCalls.counted_tokens,
      counted_usd: modelCalls.counted_usd,
      // A call that was refused or reached nobody is free.
      cost_usd: sql<number | null>`iif(${modelCalls.counted_tokens} = 0, 0, ${modelCalls.cost_usd})`,
    })
    .from(jobs)
    .innerJoin(modelCalls, eq(modelCalls.job_id, jobs.id))
    .where(isOwn)
    .orderBy(modelCalls.id),
);

/** A candidate's jobs and their model calls, oldest first. */
export function workOn({ db }: Context, candidateId: string, fromJob = 0): Work {
  const which = { batch: BATCH.candidate(candidateId), fromJob };
  return { jobs: ownJobs(db).all(which), calls: ownCalls(db).all(which) };
}

/** How long the jobs ran, without their time in the queue. */
export function runningMs(some: readonly Job[]): number {
  const ran = ({ state, started_at, finished_at }: Job): number => {
    const end = state === "running" ? Date.now() : finished_at && Date.parse(finished_at);
    return started_at && end ? Math.max(end - Date.parse(started_at), 0) : 0;
  };
  return some.reduce((sum, job) => sum + ran(job), 0);
}

/** What the newest attempt at a candidate has used so far. */
export function usedBy(context: Context, attempt: Attempt): Used {
  const work = workOn(context, attempt.candidate_id, attempt.first_job_id);
  return {
    tokens: work.calls.reduce((sum, { tokens }) => sum + tokens, 0),
    usd: work.calls.reduce((sum, { counted_usd }) => sum + counted_usd, 0),
    rounds: roundsOf(context, attempt).filter(({ action }) => isModelAction(action)).length,
    minutes: runningMs(work.jobs) / 60_000,
  };
}
