import { and, desc, eq, inArray, lt, notInArray, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { countRows, finderOf, preparedOnce } from "../../../db/rows";
import { jobs } from "../../../db/schema";
import { authorise, type Context } from "../context";
import { ACTIVE_STATES, isOpen, type JobKind, type JobState, jobStateSchema, OPEN_STATES } from "../rules/states";
import { type JobLogView, type JobView, jobView, type StageView } from "../views/work";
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

export const findJob: (context: Context, id: number) => Job = finderOf(jobs, "job");

export function newestJobs({ db }: Context, condition: SQL | undefined, most: number): Job[] {
  return db.select().from(jobs).where(condition).orderBy(desc(jobs.id)).limit(most).all();
}

/** In the order that they will start. */
export function firstJobs({ db }: Context, condition: SQL | undefined, most: number): Job[] {
  return db.select().from(jobs).where(condition).orderBy(jobs.priority, jobs.turn, jobs.id).limit(most).all();
}

export const isInBatches = (batches?: readonly string[]): SQL | undefined =>
  batches && inArray(jobs.batch, [...batches]);

export function getJob(context: Context, id: number): JobView {
  authorise(context, "curator");
  return viewJob(context, findJob(context, id));
}

export function isJobOn<Kind extends JobKind>(context: Context, kind: Kind, subject: SubjectOf<Kind>): SQL | undefined {
  return and(eq(jobs.kind, kind), eq(jobs.subject, subjectText(context, kind, subject)));
}

export function newestJobOn<Kind extends JobKind>(context: Context, kind: Kind, subject: SubjectOf<Kind>): Job | null {
  return newestJobs(context, isJobOn(context, kind, subject), 1)[0] ?? null;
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
  // A state at a time, so that an index gives the order and the rest of a long queue is not read.
  const first = (state: JobState): Job[] => firstJobs(context, and(eq(jobs.state, state), isInBatches(batches)), limit);
  // In one snapshot, or a job that is taken in between would be missed.
  const both = context.db.$client.transaction(() => [...first("running"), ...first("queued")]);
  return both()
    .slice(0, limit)
    .map((job) => viewJob(context, job));
}

export function countActiveJobs({ db }: Context, batches?: readonly string[]): number {
  return countRows(db, jobs, and(isActiveJob, isInBatches(batches)));
}

export function listJobs(context: Context, batch?: string, limit = LISTED): JobView[] {
  authorise(context, "curator");
  const batches = batch ? [batch] : undefined;
  const latest = (condition: SQL, most: number): JobView[] =>
    newestJobs(context, and(condition, isInBatches(batches)), most).map((job) => viewJob(context, job));
  return [
    ...listActiveJobs(context, batches, limit),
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
  return newestJobs(context, matches, limit).map((job) => viewJob(context, job));
}

export function readJobLog(context: Context, id: number, offset: number): JobLogView {
  authorise(context, "curator");
  // The state is read first, so that the text is complete whenever the job is reported as ended.
  const active = isOpen(findJob(context, id).state);
  return { ...context.jobLogs.read(id, offset), active };
}
