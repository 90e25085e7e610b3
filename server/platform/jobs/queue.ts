import { and, eq, gt, inArray, notInArray, type SQL, sql } from "drizzle-orm";
import { jobs } from "../../../db/schema";
import { steadyNow, TIMED_PAUSES } from "../../engine/base";
import { type Context, isAhead } from "../context";
import type { JobKind, Ticket } from "../rules";
import { isActiveJob, type Job } from "./read";
import { type SubjectOf, stageOf, subjectText } from "./stage";

export const LEASE_MS = 15_000;

/** Someone is waiting for a single patch or a new bug, so those go before bulk work. */
export const PRIORITY = {
  single: 0,
  submission: 10,
  carried: 15,
  starter: 20,
  agents: 30,
  background: 40,
  kept: 45,
  mined: 46,
  discovery: 50,
  probing: 55,
  upkeep: 60,
} as const;

export const BATCH = {
  candidate: (id: string): string => `candidate:${id}`,
  submission: (id: number): string => `submission:${id}`,
  prediction: (id: number): string => `prediction:${id}`,
  publication: (id: number | string): string => `publication:${id}`,
  releaseImport: (name: string): string => `import:${name}`,
  push: (release: string): string => `push:${release}`,
  judge: (id: string): string => `judge:${id}`,
  narrowing: (candidateId: string): string => `narrowing:${candidateId}`,
  fairness: (instanceId: string): string => `fairness:${instanceId}`,
  hardening: (instanceId: string): string => `hardening:${instanceId}`,
  health: (verificationId: number): string => `health:${verificationId}`,
  guard: (id: number): string => `guard:${id}`,
  opinion: (pairId: string): string => `opinion:${pairId}`,
  agentRun: (id: number): string => `agent:${id}`,
  distillation: (id: number): string => `distillation:${id}`,
  experiment: (id: number): string => `experiment:${id}`,
  loop: (id: number): string => `loop:${id}`,
  mine: (id: number): string => `mine:${id}`,
  measuring: "measuring",
  discovery: "discovery",
};

export const candidateOfBatch = (batch: string): string => batch.slice(batch.indexOf(":") + 1);

/** A job that follows another is queued with that one's. */
export interface Placing {
  batch: string;
  title: string;
  priority?: number;
}

export function reservation({ reserveFor }: Context): { lease_owner: string | null; lease_until: number } {
  return { lease_owner: reserveFor, lease_until: reserveFor ? steadyNow() + LEASE_MS : 0 };
}

/** A batch's jobs take one turn each, from the turn that is being served. So a late small batch needn't wait for a large one. */
function turnFor(batch: string, priority: number, isLast: boolean): SQL {
  const queued = sql`from jobs where state = 'queued' and priority = ${priority}`;
  if (isLast) return sql`coalesce((select max(turn) + 1 ${queued}), 0)`;
  return sql`max(
    coalesce((select min(turn) ${queued}), 0),
    coalesce((select max(turn) + 1 ${queued} and batch = ${batch}), 0))`;
}

/** Queues the jobs that wait out a rate limit or a provider, and gives their number. Each keeps its cause, for its worker to see. */
export function tryAtOnce(context: Context, condition: SQL | undefined): number {
  return context.db
    .update(jobs)
    .set({ state: "queued", error: null, run_after: 0, ...reservation(context) })
    .where(and(eq(jobs.state, "paused"), inArray(jobs.cause, TIMED_PAUSES), condition))
    .run().changes;
}

/** Adds nothing if the same job is already queued, running or paused. Asking again ends its wait for a rate limit. */
export function insertJob(
  context: Context,
  { kind, subject, batch, title, priority }: Required<Placing> & { kind: JobKind; subject: string },
  isLast = false,
): void {
  const { changes } = context.db
    .insert(jobs)
    .values({ kind, subject, batch, title, priority, turn: turnFor(batch, priority, isLast), ...reservation(context) })
    .onConflictDoNothing()
    .run();
  if (changes === 0) tryAtOnce(context, and(eq(jobs.kind, kind), eq(jobs.subject, subject), eq(jobs.batch, batch)));
}

/** A job that `isLast` goes behind all that are as urgent, so the chains that have begun end before its own begins. */
export function enqueue<Kind extends JobKind>(
  context: Context,
  job: Placing & { kind: Kind; subject: SubjectOf<Kind> },
  { isLast = false } = {},
): void {
  const priority = job.priority ?? stageOf(context, job.kind).priority;
  insertJob(context, { ...job, priority, subject: subjectText(context, job.kind, job.subject) }, isLast);
}

/** True only while this very attempt still holds the job, so a worker that lost its lease can change nothing. */
export function isHeld(ticket: Ticket): SQL | undefined {
  return and(
    eq(jobs.id, ticket.id),
    eq(jobs.state, "running"),
    eq(jobs.lease_owner, ticket.lease_owner ?? ""),
    eq(jobs.attempts, ticket.attempts),
    eq(jobs.started_at, ticket.started_at ?? ""),
  );
}

export function findHeld({ db }: Context, ticket: Ticket): Job | undefined {
  return db.select().from(jobs).where(isHeld(ticket)).get();
}

export function updateHeld({ db }: Context, ticket: Ticket, changes: Partial<Job>): boolean {
  return db.update(jobs).set(changes).where(isHeld(ticket)).run().changes === 1;
}

/** Extends every lease and reservation of a worker, and gives the ids of the jobs that it still holds. */
export function renewLeases({ db }: Context, workerId: string): Set<number> {
  const renewed = db
    .update(jobs)
    .set({ lease_until: steadyNow() + LEASE_MS })
    .where(and(isActiveJob, eq(jobs.lease_owner, workerId)))
    .returning({ id: jobs.id })
    .all();
  return new Set(renewed.map((job) => job.id));
}

export const isLeased = (now = steadyNow()): SQL => isAhead(jobs.lease_until, LEASE_MS, now);

/** For when nobody could renew a lease, because the database was locked or the machine asleep. */
export function extendEveryLease({ db }: Context): void {
  db.update(jobs)
    .set({ lease_until: steadyNow() + LEASE_MS })
    .where(and(isActiveJob, gt(jobs.lease_until, 0)))
    .run();
}

/** Queues jobs again, for anyone. An attempt that was cut short this way is not counted. */
export function handBack({ db }: Context, condition: SQL | undefined): void {
  db.update(jobs)
    .set({
      state: "queued",
      attempts: sql`${jobs.attempts} - (${jobs.state} = 'running')`,
      lease_owner: null,
      lease_until: 0,
      step: null,
      progress: 0,
    })
    .where(and(isActiveJob, condition))
    .run();
}

/** Hands back all that a stopping worker holds. */
export function releaseLeases(context: Context, workerId: string): void {
  handBack(context, eq(jobs.lease_owner, workerId));
}

/** Lets others take what a command has queued, except the kinds that it will run itself. */
export function giveUpReservations(context: Context, workerId: string, kept: readonly JobKind[]): void {
  handBack(context, and(eq(jobs.lease_owner, workerId), eq(jobs.state, "queued"), notInArray(jobs.kind, [...kept])));
}

export function appendToLog({ jobLogs }: Context, jobId: number, text: string): void {
  try {
    if (text) jobLogs.append(jobId, text);
  } catch {
    // The live log is a convenience. A full disk stops the job where its evidence is stored.
  }
}
