import { and, asc, count, desc, eq, inArray, lt, notInArray, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { preparedOnce } from "../../../db/prepared";
import { jobs } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import { authorise, type Context } from "../context";
import { ACTIVE_STATES, isOpen, type JobKind, type JobState, jobStateSchema, OPEN_STATES } from "../rules/states";
import { type JobLogView, type JobView, jobView, type StageView } from "../views/jobs";
import { linkOf, type SubjectOf, stageOf, subjectText } from "./stage";

export type Job = typeof jobs.$inferSelect;

const LISTED = 200;
const PAUSED_LISTED = 20;

export const jobsRequestSchema = z.object({
  batch: z.string().optional(),
  limit: z.coerce.number<number>().int().min(1).max(LISTED).optional().describe("Of active jobs, and of ended ones"),
  state: jobStateSchema.optional().describe("With this or `kind`, all that match are listed, newest first"),
  kind: z.string().optional().describe("One of those that /stages lists"),
  before: z.coerce.number<number>().int().optional().describe("With `state` or `kind`: only jobs with a lower id"),
});

export const isActiveJob = inArray(jobs.state, ACTIVE_STATES);

export const isOpenJob = inArray(jobs.state, OPEN_STATES);

export function viewJob(context: Context, job: Job): JobView {
  return jobView.parse({ ...job, label: stageOf(context, job.kind).label, link: linkOf(context, job) });
}

export function listStages(context: Context): StageView[] {
  authorise(context, "curator");
  return context.stages.map(({ kind, label }) => ({ kind, label }));
}

export function findJob({ db }: Context, id: number): Job {
  const job = db.select().from(jobs).where(eq(jobs.id, id)).get();
  if (!job) throw new Refusal("not_found", `There is no job ${id}.`);
  return job;
}

export function getJob(context: Context, id: number): JobView {
  authorise(context, "curator");
  return viewJob(context, findJob(context, id));
}

export function isJobOn<Kind extends JobKind>(context: Context, kind: Kind, subject: SubjectOf<Kind>): SQL | undefined {
  return and(eq(jobs.kind, kind), eq(jobs.subject, subjectText(context, kind, subject)));
}

export function newestJobOn<Kind extends JobKind>(context: Context, kind: Kind, subject: SubjectOf<Kind>): Job | null {
  return (
    context.db
      .select()
      .from(jobs)
      .where(isJobOn(context, kind, subject))
      .orderBy(desc(jobs.id))
      .limit(1)
      .get() ?? null
  );
}

const batchNewestFirst = preparedOnce((db) =>
  db
    .select()
    .from(jobs)
    .where(eq(jobs.batch, sql.placeholder("batch")))
    .orderBy(desc(jobs.id)),
);

export function newestJobIn({ db }: Context, batch: string): Job | null {
  return batchNewestFirst(db).get({ batch }) ?? null;
}

/** Running ones first, then in the order that they will start. */
export function listActiveJobs(context: Context, batches?: readonly string[], limit = LISTED): JobView[] {
  const { db } = context;
  // A state at a time, so that an index gives the order and the rest of a long queue is not read.
  const first = (state: JobState): Job[] =>
    db
      .select()
      .from(jobs)
      .where(and(eq(jobs.state, state), batches && inArray(jobs.batch, [...batches])))
      .orderBy(asc(jobs.priority), asc(jobs.turn), asc(jobs.id))
      .limit(limit)
      .all();
  // In one snapshot, or a job that is taken in between would be missed.
  const both = db.$client.transaction(() => [...first("running"), ...first("queued")]);
  return both()
    .slice(0, limit)
    .map((job) => viewJob(context, job));
}

export function countActiveJobs({ db }: Context, batches?: readonly string[]): number {
  const isCounted = and(isActiveJob, batches && inArray(jobs.batch, [...batches]));
  return db.select({ total: count() }).from(jobs).where(isCounted).get()?.total ?? 0;
}

export function listJobs(context: Context, batch?: string, limit = LISTED): JobView[] {
  authorise(context, "curator");
  const latest = (condition: SQL, most: number): JobView[] =>
    context.db
      .select()
      .from(jobs)
      .where(and(condition, batch ? eq(jobs.batch, batch) : undefined))
      .orderBy(desc(jobs.id))
      .limit(most)
      .all()
      .map((job) => viewJob(context, job));
  return [
    ...listActiveJobs(context, batch ? [batch] : undefined, limit),
    ...latest(eq(jobs.state, "paused"), PAUSED_LISTED),
    ...latest(notInArray(jobs.state, [...OPEN_STATES]), limit),
  ];
}

export function searchJobs(context: Context, request: z.infer<typeof jobsRequestSchema>): JobView[] {
  const { batch, state, kind, before, limit = LISTED } = request;
  if (!state && kind === undefined) return listJobs(context, batch, limit);
  authorise(context, "curator");
  const matches = and(
    // Nearly all are done, so for those the plus has it read from the newest back, and not sort them all.
    state && (state === "done" ? sql`+${jobs.state} = 'done'` : eq(jobs.state, state)),
    kind === undefined ? undefined : eq(jobs.kind, stageOf(context, kind).kind),
    batch ? eq(jobs.batch, batch) : undefined,
    before === undefined ? undefined : lt(jobs.id, before),
  );
  return context.db
    .select()
    .from(jobs)
    .where(matches)
    .orderBy(desc(jobs.id))
    .limit(limit)
    .all()
    .map((job) => viewJob(context, job));
}

export function readJobLog(context: Context, id: number, offset: number): JobLogView {
  authorise(context, "curator");
  // The state is read first, so that the text is complete whenever the job is reported as ended.
  const active = isOpen(findJob(context, id).state);
  return { ...context.jobLogs.read(id, offset), active };
}
