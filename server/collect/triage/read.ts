import { desc, eq, inArray, or, type SQL, sql } from "drizzle-orm";
import { candidates, imports, judgments, reports, triageDecisions } from "../../../db/schema";
import { authorise, type Context, isAmong, newestJobOn, viewJob } from "../../platform";
import { isAudited } from "../judge/quality";
import { getJudging } from "../judge/queue";
import { findReportRow, readReport } from "../reports/store";
import { isInTriage, searchQuery, type TriageFilter, triageRank } from "../rules";
import {
  type RepositoriesView,
  type TriageItem,
  type TriageListView,
  type TriageView,
  triageItem,
  triageView,
} from "../views/triage";
import { type Judge, judgmentBy, profilesOf, settledComponent } from "./profiles";

const MOST_REPOSITORIES = 50;

/** By their reports' ids. */
function items(context: Context, judge: Judge, condition: SQL): Map<number, TriageItem> {
  const rows = context.db
    .select({
      report: reports.id,
      id: candidates.id,
      title: candidates.title,
      repo: reports.repo,
      origin: candidates.origin,
      changes: reports.changes,
      verdict: judgments.verdict,
      confidence: judgments.confidence,
      split: sql`${judgments.split} is true`.mapWith(Boolean),
      audited: sql`${isAudited(context)} is true`.mapWith(Boolean),
      component: settledComponent,
      decision: triageDecisions.decision,
    })
    .from(reports)
    .innerJoin(candidates, eq(candidates.id, reports.candidate_id))
    .leftJoin(judgments, judgmentBy(judge))
    .leftJoin(triageDecisions, eq(triageDecisions.id, reports.triage_id))
    .where(condition)
    .all();
  return new Map(rows.map((row) => [row.report, triageItem.parse(row)]));
}

/** `found` leaves out the starter bugs, which are verified whatever triage says. */
/** What waits for triage. A starter bug is listed there too, but runs without being kept. */
export function countOpen(context: Context): number {
  return profilesOf(context).index.count((profile) => isInTriage(profile, { show: "open" }) && !profile.wanted);
}

/** In rising order, and as one value, since a row for each costs more than the search. */
function reportsMatching({ db }: Context, words: string): number[] {
  const { ids } = db.get<{ ids: string }>(sql`
    select json_group_array(rowid) ids from (select rowid from report_search where report_search match ${words} order by rowid)`);
  return JSON.parse(ids);
}

export function listTriage(context: Context, filter: TriageFilter): TriageListView {
  authorise(context, "curator");
  const { index } = profilesOf(context, filter);
  const words = searchQuery(filter.q);
  const { ids, total } = index.select({
    ...filter,
    rankOf: (profile) => (isInTriage(profile, filter) ? triageRank(profile) : null),
    among: words ? reportsMatching(context, words) : undefined,
  });
  const found = items(context, filter, isAmong(reports.id, ids));
  return {
    items: ids.flatMap((id) => found.get(id) ?? []),
    total,
    repos: filter.with_repos ? [...index.repositories()] : [],
    judging: getJudging(context),
  };
}

export function findRepositories(context: Context, text = ""): RepositoriesView {
  authorise(context, "curator");
  const all = profilesOf(context).index.repositories();
  const wanted = text.trim().toLowerCase();
  const matching = wanted ? all.filter((name) => name.toLowerCase().includes(wanted)) : all;
  return { repos: matching.slice(0, MOST_REPOSITORIES), total: all.length };
}

/** A candidate with all that a curator needs to decide on it. */
export function getTriage(context: Context, candidateId: string): TriageView {
  authorise(context, "curator");
  const { db } = context;
  const row = findReportRow(context, candidateId);
  const id = row.candidate_id;
  const absorbed = db.select({ id: reports.candidate_id }).from(reports).where(eq(reports.merged_into, id));
  const judgeJob = newestJobOn(context, "judge", id);
  const traceJob = newestJobOn(context, "trace", id);
  return triageView.parse({
    ...items(context, {}, eq(reports.id, row.id)).get(row.id),
    candidate: context.later.getCandidate(context, id),
    report: readReport(context, row),
    judgments: db.select().from(judgments).where(eq(judgments.candidate_id, id)).orderBy(desc(judgments.id)).all(),
    judge_job: judgeJob && viewJob(context, judgeJob),
    trace_job: traceJob && viewJob(context, traceJob),
    decisions: db
      .select()
      .from(triageDecisions)
      .where(or(eq(triageDecisions.candidate_id, id), inArray(triageDecisions.candidate_id, absorbed)))
      .orderBy(desc(triageDecisions.id))
      .all(),
    imports: db
      .select()
      .from(imports)
      .where(or(eq(imports.candidate_id, id), inArray(imports.candidate_id, absorbed)))
      .orderBy(imports.created_at)
      .all(),
  });
}
