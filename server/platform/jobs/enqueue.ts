import { and, eq, type SQL, sql } from "drizzle-orm";
import { jobs } from "../../../db/schema";
import { steadyNow } from "../../engine/base";
import type { Context } from "../context";
import type { JobKind } from "../rules/states";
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
  discovery: 50,
  upkeep: 60,
} as const;

export const BATCH = {
  candidate: (id: string): string => `candidate:${id}`,
  submission: (id: number): string => `submission:${id}`,
  prediction: (id: number): string => `prediction:${id}`,
  publication: (id: number | string): string => `publication:${id}`,
  releaseImport: (name: string): string => `import:${name}`,
  judge: (id: string): string => `judge:${id}`,
  narrowing: (candidateId: string): string => `narrowing:${candidateId}`,
  health: (verificationId: number): string => `health:${verificationId}`,
  guard: (id: number): string => `guard:${id}`,
  opinion: (pairId: string): string => `opinion:${pairId}`,
  agentRun: (id: number): string => `agent:${id}`,
  distillation: (id: number): string => `distillation:${id}`,
  experiment: (id: number): string => `experiment:${id}`,
  loop: (id: number): string => `loop:${id}`,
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
function turnFor(batch: string, priority: number): SQL {
  const queued = sql`from jobs where state = 'queued' and priority = ${priority}`;
  return sql`max(
    coalesce((select min(turn) ${queued}), 0),
    coalesce((select max(turn) + 1 ${queued} and batch = ${batch}), 0))`;
}

/** Queues the jobs that wait out a rate limit, and gives their number. Each keeps its cause, for its worker to see. */
export function tryAtOnce(context: Context, condition: SQL | undefined): number {
  return context.db
    .update(jobs)
    .set({ state: "queued", error: null, run_after: 0, ...reservation(context) })
    .where(and(eq(jobs.state, "paused"), eq(jobs.cause, "rate_limit"), condition))
    .run().changes;
}

/** Adds nothing if the same job is already queued, running or paused. Asking again ends its wait for a rate limit. */
export function insertJob(
  context: Context,
  { kind, subject, batch, title, priority }: Required<Placing> & { kind: JobKind; subject: string },
): void {
  const { changes } = context.db
    .insert(jobs)
    .values({ kind, subject, batch, title, priority, turn: turnFor(batch, priority), ...reservation(context) })
    .onConflictDoNothing()
    .run();
  if (changes === 0) tryAtOnce(context, and(eq(jobs.kind, kind), eq(jobs.subject, subject), eq(jobs.batch, batch)));
}

export function enqueue<Kind extends JobKind>(
  context: Context,
  job: Placing & { kind: Kind; subject: SubjectOf<Kind> },
): void {
  const priority = job.priority ?? stageOf(context, job.kind).priority;
  insertJob(context, { ...job, priority, subject: subjectText(context, job.kind, job.subject) });
}
