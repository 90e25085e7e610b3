import { and, count, eq, gt, inArray, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { countRows } from "../../../db/rows";
import { candidates, discoverySources, jobs, reports, repositories } from "../../../db/schema";
import {
  authorise,
  BATCH,
  type Context,
  countActiveJobs,
  isStuck,
  type JobView,
  listPauses,
  newestJobOn,
  newestJobs,
  readSetting,
  viewJob,
} from "../../platform";
import { DISCOVERY_RULES, DISCOVERY_STARTED_AT, type RepositoryState, repositoryStateSchema } from "../rules/discovery";
import { type DiscoveryView, type RepositoryListView, repositoryView } from "../views/discovery";
import { nextRunAt } from "./sources";

const FAILURES_LISTED = 50;

export const repositoryFilterSchema = z.object({
  state: repositoryStateSchema.optional(),
  q: z.string().max(300).default(""),
  limit: z.coerce.number<number>().int().min(1).max(1000).default(50),
  offset: z.coerce.number<number>().int().min(0).default(0),
});

const inDiscovery = eq(jobs.batch, BATCH.discovery);

export function newestJobId(context: Context): number {
  return newestJobs(context, undefined, 1)[0]?.id ?? 0;
}

/** Steps that failed after this job and have not been tried again, unless their source has been removed. */
export function listFailures(context: Context, afterJob = 0): JobView[] {
  const hasSource = sql`(${jobs.kind} != 'find' or ${jobs.subject} in (select cast(id as text) from discovery_sources))`;
  const hasFailed = and(eq(jobs.state, "failed"), inDiscovery, gt(jobs.id, afterJob), isStuck, hasSource);
  return newestJobs(context, hasFailed, FAILURES_LISTED).map((job) => viewJob(context, job));
}

export function getDiscovery(context: Context): DiscoveryView {
  authorise(context, "curator");
  const { db } = context;
  const inState = (state: RepositoryState): number => countRows(db, repositories, eq(repositories.state, state));
  const countCandidates = (condition: SQL | undefined): number =>
    db
      .select({ total: count() })
      .from(reports)
      .innerJoin(candidates, eq(candidates.id, reports.candidate_id))
      .where(condition)
      .get()?.total ?? 0;
  const sources = db.select().from(discoverySources).all();
  const totalOf = (name: "events" | "closings"): number => sources.reduce((total, source) => total + source[name], 0);
  const next = nextRunAt(context);
  return {
    rules: readSetting(context, DISCOVERY_RULES),
    started_at: readSetting(context, DISCOVERY_STARTED_AT),
    next_run_at: next === null ? null : new Date(next).toISOString(),
    has_token: context.config.connections.githubToken() !== null,
    active_jobs: countActiveJobs(context, [BATCH.discovery]),
    paused: listPauses(context, [BATCH.discovery]),
    failed: listFailures(context),
    sources: sources.map(({ id, kind, value, read_at }) => {
      const job = newestJobOn(context, "find", id);
      return { id, kind, value, read_at, job: job && viewJob(context, job) };
    }),
    archive: { events: totalOf("events"), closings: totalOf("closings") },
    repositories: {
      found: inState("found"),
      awaiting_judge: inState("awaiting_judge"),
      kept: inState("kept"),
      dropped: inState("dropped"),
    },
    candidates: countCandidates(
      and(
        eq(candidates.origin, "discovered"),
        sql`${reports.merged_into} is null and (${candidates.wanted} or not ${candidates.dismissed})`,
      ),
    ),
    incomplete: countCandidates(eq(reports.incomplete, true)),
  };
}

export function listRepositories(context: Context, filter: z.infer<typeof repositoryFilterSchema>): RepositoryListView {
  authorise(context, "curator");
  const { db } = context;
  const matches = and(
    filter.state && eq(repositories.state, filter.state),
    sql`instr(lower(${repositories.name} || ' ' || coalesce(${repositories.reason}, '')), ${filter.q.trim().toLowerCase()})`,
  );
  const rows = db
    .select()
    .from(repositories)
    .where(matches)
    .orderBy(sql`${repositories.state} = 'dropped'`, sql`${repositories.facts} ->> 'stars' desc`, repositories.id)
    .limit(filter.limit)
    .offset(filter.offset)
    .all();
  const yields = db
    .select({ repo: reports.repo, total: count() })
    .from(reports)
    .where(
      and(
        inArray(
          reports.repo,
          rows.map(({ name }) => name),
        ),
        sql`${reports.merged_into} is null`,
      ),
    )
    .groupBy(reports.repo)
    .all();
  return {
    items: rows.map((row) =>
      repositoryView.parse({ ...row, candidates: yields.find(({ repo }) => repo === row.name)?.total ?? 0 }),
    ),
    total: countRows(db, repositories, matches),
  };
}
