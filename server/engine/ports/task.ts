import type { CallOutcome, Spending } from "../task/model";

/** Says whether an IP address may be reached. */
export type AddressRule = (address: string) => boolean;

/** One request to the endpoint, whatever came of it. */
export interface ModelCall {
  /** The same for every call that tries to answer one question. */
  question_key: string;
  prompt_version: string;
  endpoint: string;
  model_asked: string;
  /** As the reply names it. Null where it doesn't. */
  model: string | null;
  request: string;
  response: string | null;
  /** The text of the model's message. */
  reply: string | null;
  outcome: CallOutcome;
  error: string | null;
  input_tokens: number | null;
  output_tokens: number | null;
  cost_usd: number | null;
  /** What the caps count: an estimate, where the server gave no usage. */
  counted: Spending;
  duration_ms: number;
}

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
