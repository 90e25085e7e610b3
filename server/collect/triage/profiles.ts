import { eq, type SQL, sql } from "drizzle-orm";
import { candidates, jobs, judgments, reports, triageDecisions } from "../../../db/schema";
import type { Component } from "../../engine/task";
import { BATCH, type Context, derived, isAmong } from "../../platform";
import { OPEN_STATES } from "../../platform/rules";
import { isAudited } from "../judge/quality";
import { type Profile, type TriageFilter, TriageIndex } from "../rules";

export type Judge = Pick<TriageFilter, "prompt" | "model">;

interface Profiles {
  index: TriageIndex;
  /** For each report that is due and whose judging failed, that job. */
  failedJobs: Map<number, number>;
}

export const settledComponent = sql<Component | null>`coalesce(${triageDecisions.component}, ${judgments.component})`;

export const newestJudgeJobId = sql`(select max(id) from jobs where kind = 'judge' and subject = ${reports.candidate_id})`;

export const isDueForJudge = sql`(${reports.judge_due} = 1 and not ${candidates.dismissed}
  and not exists (select 1 from triage_decisions held where held.id = ${reports.triage_id} and held.decision = 'unusable'))`;

export function judgmentBy({ prompt, model }: Judge): SQL {
  if (prompt === undefined || model === undefined) return eq(judgments.id, reports.judgment_id);
  return sql`${judgments.id} = (
    select max(id) from judgments
    where candidate_id = ${reports.candidate_id} and prompt_version = ${prompt} and model = ${model})`;
}

function takeIn(context: Context, profiles: Profiles, judge: Judge, condition?: SQL): Profiles {
  const { db } = context;
  const isMerged = sql`${reports.merged_into} is not null`;
  const isDue = sql`${isDueForJudge} and not (${isMerged})`;
  const hasFailed = sql`${jobs.state} in ('failed', 'cancelled')`;
  const fields: Record<keyof Profile, unknown> = {
    origin: candidates.origin,
    changes: reports.changes,
    verdict: judgments.verdict,
    confidence: judgments.confidence,
    component: settledComponent,
    decision: triageDecisions.decision,
    judging: sql`case when ${isDue} then iif(${hasFailed}, 'failed', 'waiting') end`,
    split: sql`${judgments.split} is true`,
    audited: sql`${isAudited(context)} is true`,
    wanted: candidates.wanted,
    dismissed: candidates.dismissed,
    merged: isMerged,
    under_way: sql`iif(${candidates.wanted}, (select state in ${[...OPEN_STATES]} from jobs own
      where own.batch = ${BATCH.candidate("")} || ${candidates.id} order by own.id desc limit 1) is true, 0)`,
  };
  const pairs = Object.entries(fields).map(([name, value]) => sql`${name}, ${value}`);
  const query = db
    .select({
      id: reports.id,
      profile: sql`json_object(${sql.join(pairs, sql`, `)})`,
      repo: sql`iif(${isMerged}, null, ${reports.repo})`,
      failed_job: sql`iif(${hasFailed}, ${jobs.id}, null)`,
    })
    .from(reports)
    .innerJoin(candidates, eq(candidates.id, reports.candidate_id))
    .leftJoin(judgments, judgmentBy(judge))
    .leftJoin(triageDecisions, eq(triageDecisions.id, reports.triage_id))
    .leftJoin(jobs, sql`${jobs.id} = iif(${isDue}, ${newestJudgeJobId}, null)`)
    .where(condition)
    .toSQL();
  // Row by row, as drizzle would hold them all at once.
  const rows = db.$client.prepare<unknown[], [number, string, string | null, number | null]>(query.sql).raw();
  for (const [id, profile, repo, failedJob] of rows.iterate(...query.params)) {
    profiles.index.set(id, profile, repo);
    if (failedJob === null) profiles.failedJobs.delete(id);
    else profiles.failedJobs.set(id, failedJob);
  }
  return profiles;
}

const keptProfiles = derived<Profiles, [Judge]>({
  // By the newest verdicts, and by those of the one judge that a curator is looking at.
  most: 2,
  build: (context, judge) => takeIn(context, { index: new TriageIndex(), failedJobs: new Map() }, judge),
  settings: ["audit_percent"],
  follows: {
    topic: "candidate",
    update: (context, profiles, ids, judge) => takeIn(context, profiles, judge, isAmong(reports.candidate_id, ids)),
  },
});

export function profilesOf(context: Context, { prompt, model }: Judge = {}): Profiles {
  const isOneJudge = prompt !== undefined && model !== undefined;
  return keptProfiles(context, isOneJudge ? { prompt, model } : {});
}
