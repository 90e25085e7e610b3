import { and, desc, eq, gte, type SQL, sql } from "drizzle-orm";
import type { Database } from "../../../db/open";
import { preparedOnce } from "../../../db/rows";
import { attempts, jobs, modelCalls, roundOutcomes, rounds } from "../../../db/schema";
import { steadyNow } from "../../engine/base";
import { textDiff } from "../../engine/patch";
import type { TestFile, VersionDraft } from "../../engine/task";
import { BATCH, type Context, type Job } from "../../platform";
import { isModelAction, type Spent } from "../rules";
import type { Used } from "../rules/next";

export type Attempt = typeof attempts.$inferSelect;
export type RoundEnd = typeof roundOutcomes.$inferSelect;
export type Round = typeof rounds.$inferSelect & { end: RoundEnd | null };

function newestFirst(db: Database, condition: SQL | undefined) {
  return db
    .select()
    .from(rounds)
    .innerJoin(attempts, eq(attempts.id, rounds.attempt_id))
    .leftJoin(roundOutcomes, eq(roundOutcomes.round_id, rounds.id))
    .where(condition)
    .orderBy(desc(rounds.id));
}

const KEY = sql.placeholder("key");
const roundsOfAttempt = preparedOnce((db) => newestFirst(db, eq(rounds.attempt_id, KEY)));
const endsByJob = preparedOnce((db) =>
  db.select().from(roundOutcomes).where(eq(roundOutcomes.job_id, KEY)).orderBy(desc(roundOutcomes.round_id)),
);
const attemptsByCandidate = preparedOnce((db) =>
  db.select().from(attempts).where(eq(attempts.candidate_id, KEY)).orderBy(attempts.id),
);

/** Oldest first. */
export function roundsOf({ db }: Context, { id }: Attempt): Round[] {
  return roundsOfAttempt(db)
    .all({ key: id })
    .map((row) => ({ ...row.rounds, end: row.round_outcomes }))
    .reverse();
}

export function newestRound({ db }: Context, candidateId: string, condition?: SQL): Round | null {
  const row = newestFirst(db, and(eq(attempts.candidate_id, candidateId), condition))
    .limit(1)
    .get();
  return row ? { ...row.rounds, end: row.round_outcomes } : null;
}

export function draftOf({ blobs }: Context, round: Round | null): VersionDraft | null {
  return round?.draft_blob ? JSON.parse(blobs.readText(round.draft_blob)) : null;
}

export const hasVerified = eq(roundOutcomes.outcome, "verified");

export function endedBy({ db }: Context, jobId: number): RoundEnd | null {
  return endsByJob(db).get({ key: jobId }) ?? null;
}

export function attemptsAt({ db }: Context, candidateId: string): Attempt[] {
  return attemptsByCandidate(db).all({ key: candidateId });
}

export function recordAttempt({ db }: Context, attempt: typeof attempts.$inferInsert): Attempt {
  return db.insert(attempts).values(attempt).returning().get();
}

function changesBetween({ blobs }: Context, before: Round["files"], after: Round["files"]): string {
  const paths = [...new Set([...Object.keys(after), ...Object.keys(before)])].filter(
    (path) => before[path] !== after[path],
  );
  const text = (blob: string | undefined): string | null => (blob ? blobs.readText(blob) : null);
  return paths.map((path) => textDiff(path, text(before[path]), text(after[path]))).join("");
}

export interface NewRound extends Pick<Round, "action" | "note" | "language" | "fix_has_tests"> {
  draft: VersionDraft | null;
  /** One that is shown, though it is not run. */
  rejected?: TestFile | null;
  borrowed_from?: string;
}

export function recordRound(context: Context, attempt: Attempt, { draft, rejected, ...round }: NewRound): Round {
  const { db, blobs } = context;
  const isFirst = attempt.stage === "start" && roundsOf(context, attempt).length === 0;
  const before = (!isFirst && newestRound(context, attempt.candidate_id)?.files) || {};
  const dockerfile = draft ? blobs.put(draft.content.dockerfile) : before.Dockerfile;
  const test = draft?.test ?? rejected;
  const files =
    draft || rejected
      ? {
          ...(dockerfile && { Dockerfile: dockerfile }),
          ...(test && { [test.path.replace(/[^\w./@+-]/g, "_").slice(0, 300)]: blobs.put(test.content) }),
        }
      : before;
  const changes = changesBetween(context, before, files);
  const row = {
    ...round,
    attempt_id: attempt.id,
    draft_blob: draft && blobs.put(JSON.stringify(draft)),
    files,
    changes_blob: changes ? blobs.put(changes) : null,
  };
  return { ...db.insert(rounds).values(row).returning().get(), end: null };
}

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
  const ran = ({ state, started_steady, started_at, finished_at }: Job): number => {
    if (state === "running" && started_steady !== null) return steadyNow() - started_steady;
    return started_at && finished_at ? Date.parse(finished_at) - Date.parse(started_at) : 0;
  };
  return some.reduce((sum, job) => sum + Math.max(ran(job), 0), 0);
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
