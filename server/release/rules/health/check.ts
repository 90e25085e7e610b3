import { z } from "zod";
import { DAY_MS } from "../../../engine/base";
import { type Repeat, sandboxKindSchema } from "../../../engine/task";
import type { Setting } from "../../../platform/rules";

/** A step is repeated until it goes right, and shows rot only if it never does. */
export const TRIES = { build: 2, gold: 3, empty: 3 } as const;

const stepKindSchema = z.enum(["build", "gold", "empty"]);
export type StepKind = z.infer<typeof stepKindSchema>;

export const faultSchema = z.enum(["does_not_build", "gold_fails", "empty_resolves"]);
export type Fault = z.infer<typeof faultSchema>;

export const verdictSchema = z.enum(["healthy", "flaky", "suspect", "rotten"]);
export type Health = z.infer<typeof verdictSchema>;

/** One build, or one run of a control. */
export const healthStepSchema = z.object({
  kind: stepKindSchema,
  ok: z.boolean().describe("It built, the gold patch resolved, or the empty one did not"),
  reason: z.string(),
  sandbox: sandboxKindSchema,
  log_blob: z.string(),
  duration_ms: z.int(),
});
export type HealthStep = z.infer<typeof healthStepSchema>;

export interface Diagnosis {
  verdict: Health;
  fault: Fault | null;
}

const FAULT_OF: Record<StepKind, Fault> = { build: "does_not_build", gold: "gold_fails", empty: "empty_resolves" };

const FAULTS: Record<Fault, string> = {
  does_not_build: "Its environment no longer builds from scratch.",
  gold_fails: "In a fresh build, the gold patch no longer resolves it.",
  empty_resolves: "In a fresh build, it is resolved with no patch at all.",
};

export function goldSteps(runs: readonly Repeat[]): HealthStep[] {
  return runs.map(({ of: _of, passed, ...run }) => ({ kind: "gold", ok: passed, ...run }));
}

export function diagnose(steps: readonly Pick<HealthStep, "kind" | "ok">[]): Diagnosis {
  const neverRight = stepKindSchema.options.find((kind) => {
    const tries = steps.filter((step) => step.kind === kind);
    return tries.length >= TRIES[kind] && tries.every(({ ok }) => !ok);
  });
  if (neverRight) return { verdict: "rotten", fault: FAULT_OF[neverRight] };
  return { verdict: steps.every(({ ok }) => ok) ? "healthy" : "flaky", fault: null };
}

/** It names no test and quotes no log, so anyone may read it. */
export function describeDiagnosis({ verdict, fault }: Diagnosis): string {
  if (fault) return FAULTS[fault];
  if (verdict === "suspect")
    return "The gold patch failed a required test during a grading, so no patch was blamed for it.";
  return verdict === "healthy"
    ? "It builds from scratch, the gold patch resolves it, and the empty one does not."
    : "A step went wrong in one try and right in another, which is not rot.";
}

export const scheduleSchema = z.object({
  every_days: z.number().min(0).max(365).describe("How long after its last check an instance is due. 0 is never"),
});

export interface CheckTimes {
  verdict?: Health | null;
  released_at: string;
  checked_at: string | null;
  /** When a check last ended, with or without an answer. */
  tried_at: string | null;
}

/** Publishing counts as a check. A suspect is due at once. One that could not run is tried again a day later at most. */
export function dueAt({ verdict, released_at, checked_at, tried_at }: CheckTimes, everyDays: number): number {
  const regular = Date.parse(checked_at ?? released_at) + (verdict === "suspect" ? 0 : everyDays * DAY_MS);
  return tried_at ? Math.max(regular, Date.parse(tried_at) + Math.min(everyDays, 1) * DAY_MS) : regular;
}

export const HEALTH_EVERY_DAYS: Setting<number> = { name: "health_every_days", initial: 7 };
