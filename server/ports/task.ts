import type { Ledger } from "./ledger";

/** What a running stage can see of its job. */
export interface Task {
  /** Aborted when the job is cancelled, loses its lease, or its worker stops. */
  signal: AbortSignal;
  /** Appends to the live log. */
  log(text: string): void;
  /** Says what is happening now, and how far along that is from 0 to 1. */
  step(description: string, progress: number): void;
  ledger: Ledger;
}
