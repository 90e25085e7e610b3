import type { CallOutcome, Spending } from "../task/model";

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
