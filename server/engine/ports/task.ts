import type { ModelCall } from "../task/model";

/** Says whether an IP address may be reached. */
export type AddressRule = (address: string) => boolean;

/** A job's account with the gateway. Calls are stored as they happen, so a job that fails still shows them. */
export interface Ledger {
  /** Throws `Paused` once a cap is spent. */
  requireBudget(): Promise<void>;
  record(call: ModelCall): Promise<number>;
  /** A good reply that this job has already paid for, before it was paused or its worker died. */
  recall(questionKey: string): Promise<{ id: number; reply: string; model: string } | null>;
}

/** What a running stage can see of its job. */
export interface Task {
  /** Aborted when the job is cancelled, loses its lease, or its worker stops. */
  signal: AbortSignal;
  /** Appends to the live log. */
  log(text: string): void;
  /** Says what is happening now, and how far along that is from 0 to 1. */
  step(description: string, progress: number): void;
  ledger: Ledger;
  /** Where a repository or an archive may lead, or null for anywhere. Only the server, which fetches, has it. */
  addressRuleFor?(place: string): AddressRule | null;
  /** Whether a repository's address, or a package such as `npm:ai`, gets only what anyone could fetch. */
  withholdsCredentials?(place: string): boolean;
}
