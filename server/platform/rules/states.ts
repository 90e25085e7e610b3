import { z } from "zod";

export const splitSchema = z.enum(["train", "test"]);
export type Split = z.infer<typeof splitSchema>;

export type JobKind = ListedStage["kind"];

export const jobStateSchema = z.enum(["queued", "running", "paused", "done", "failed", "cancelled"]);
export type JobState = z.infer<typeof jobStateSchema>;

export const MAX_ATTEMPTS = 3;
export const ACTIVE_STATES = ["queued", "running"] as const;

export function isActive(state: string | undefined): state is "queued" | "running" {
  return state === "queued" || state === "running";
}

/** Active, or paused until a model, a budget or a rate limit lets it go on. */
export const OPEN_STATES = [...ACTIVE_STATES, "paused"] as const;

export function isOpen(state: string | undefined): state is (typeof OPEN_STATES)[number] {
  return isActive(state) || state === "paused";
}

export const decisionSchema = z.enum(["approve", "reject"]);
export type Decision = z.infer<typeof decisionSchema>;

export const reproductionStateSchema = z.enum(["queued", "running", "verified", "not_reproduced", "error"]);

export const candidateStateSchema = z.enum([...reproductionStateSchema.options, "new", "dropped"]);

export const instanceStateSchema = z.enum([
  ...reproductionStateSchema.options,
  "disputed",
  "approved",
  "rejected",
  "imported",
]);
export type InstanceState = z.infer<typeof instanceStateSchema>;

interface VersionEvidence {
  job: { state: JobState } | null;
  verification: { state: "verified" | "not_reproduced" | "imported" } | null;
  /** What its reviews come to. */
  outcome: Decision | "disputed" | null;
}

const DECIDED = { approve: "approved", reject: "rejected", disputed: "disputed" } as const;

/**
 * A version's state is derived from its newest evidence and never stored, so it can't drift. A run that gave no
 * answer leaves the last answer standing.
 */
export function instanceState({ job, verification, outcome }: VersionEvidence): InstanceState {
  if (outcome) return DECIDED[outcome];
  const jobState = job?.state;
  if (isActive(jobState)) return jobState;
  return verification?.state ?? "error";
}

export const controlSchema = z.enum(["gold", "empty"]);
export type Control = z.infer<typeof controlSchema>;

/** It ends the name of a control on a board. */
export const CONTROL_SUFFIX = " (control)";
