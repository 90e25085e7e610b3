import { and, eq, gt, notInArray, type SQL, sql } from "drizzle-orm";
import { jobs } from "../../../db/schema";
import { steadyNow } from "../../engine/base";
import type { Context } from "../context";
import { isAhead } from "../deadlines";
import type { JobKind } from "../rules/states";
import type { Ticket } from "../rules/workers/protocol";
import { LEASE_MS } from "./enqueue";
import { isActiveJob, type Job } from "./read";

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
