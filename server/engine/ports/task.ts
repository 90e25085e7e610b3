import type { Ledger } from "./ledger";
import type { AddressRule } from "./places";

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
