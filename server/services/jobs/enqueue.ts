import { jobs } from "../../../db/schema";
import type { JobKind } from "../../domain/states";
import type { Context } from "../context";

export const LEASE_MS = 15_000;

/** Someone is waiting for a single patch or a new bug, so those go before bulk work. */
export const PRIORITY = { single: 0, submission: 10, starter: 20 } as const;

export const BATCH = {
  candidate: (id: string): string => `candidate:${id}`,
  submission: (id: number): string => `submission:${id}`,
  prediction: (id: number): string => `prediction:${id}`,
};

export interface NewJob {
  kind: JobKind;
  subject: string;
  batch: string;
  title: string;
  priority: number;
}

/** Does nothing if the same job is already queued or running. */
export function enqueue({ db, reserveFor }: Context, { kind, subject, batch, title, priority }: NewJob): void {
  const lease = { lease_owner: reserveFor, lease_until: reserveFor ? Date.now() + LEASE_MS : 0 };
  db.insert(jobs)
    .values({ kind, subject, batch, title, priority, ...lease })
    .onConflictDoNothing()
    .run();
}
