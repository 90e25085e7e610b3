import { z } from "zod";
import { gradeStateSchema } from "../../engine/task";
import { jobView } from "../../platform";
import { splitSchema } from "../../platform/rules";
import { guardOutcomeSchema, guardResultSchema } from "../rules/guard/result";
import { faultSchema, healthStepSchema, scheduleSchema, verdictSchema } from "../rules/health/check";

const unanswered = ["queued", "running", "could_not_run"] as const;

const checkView = z.object({
  id: z.int().nullable().describe("Null where there is no answer, or none yet"),
  version: z.string(),
  state: z.enum([...verdictSchema.options, ...unanswered]),
  fault: faultSchema.nullable(),
  reason: z.string(),
  steps: z.array(
    healthStepSchema.extend({
      reason: z.string().nullable().describe("Null as the log is"),
      log_blob: z.string().nullable().describe("A build's log, and any of a sealed instance, is for curators only"),
    }),
  ),
  job_id: z.int().nullable().describe("Given to curators only"),
  at: z.string(),
});
export type CheckView = z.infer<typeof checkView>;

export const erratumSummary = z.object({
  id: z.int(),
  instance_id: z.string(),
  version: z.string(),
  title: z.string(),
  releases: z.array(z.object({ name: z.string(), split: splitSchema })).describe("Those that hold this version"),
  state: z.enum(["open", "recovered", "withdrawn"]),
  fault: faultSchema.nullable().describe("Null where a curator wrote it"),
  reason: z.string(),
  written_by: z.string().nullable().describe("Given to curators only"),
  created_at: z.string(),
  ending: z.object({ reason: z.string(), written_by: z.string().nullable(), created_at: z.string() }).nullable(),
});
export type ErratumSummary = z.infer<typeof erratumSummary>;

const rate = z.object({
  resolved: z.number(),
  total: z.int(),
  rate: z.number().nullable().describe("Null for 0 of 0"),
});

const touchedScore = z.object({
  release: z.string(),
  split: splitSchema.nullable().describe("The board that it is on. Null for the whole release"),
  name: z.string(),
  runs: z.int().describe("The rates are their mean. The next three are of the newest"),
  submission_id: z.int(),
  result: gradeStateSchema,
  prediction_id: z.int().nullable(),
  with: rate,
  without: rate,
});
export type TouchedScore = z.infer<typeof touchedScore>;

export const erratumView = erratumSummary.extend({
  scores: z.array(touchedScore).describe("Each ranked system, as the leaderboards stand now"),
  checks: z.array(checkView).describe("The check that found the fault, and any that found it gone"),
});
export type ErratumView = z.infer<typeof erratumView>;

export const instanceHealthView = z.object({
  instance_id: z.string(),
  checks: z.array(checkView).describe("Newest first"),
  errata: z.array(erratumSummary),
});
export type InstanceHealthView = z.infer<typeof instanceHealthView>;

export const healthView = z.object({
  instance_id: z.string(),
  verification_id: z.int(),
  title: z.string(),
  state: z.enum([...verdictSchema.options, "unchecked"]).describe("The last answer"),
  checked_at: z.string().nullable(),
  pending: z.enum(unanswered).nullable().describe("A later check that has given no answer"),
  has_erratum: z.boolean().describe("An open one"),
});
export type HealthView = z.infer<typeof healthView>;

export const scheduleView = scheduleSchema.extend({
  next_at: z.string().nullable().describe("When the next instance is due. Null if it is off, or nothing is released"),
});
export type ScheduleView = z.infer<typeof scheduleView>;

export const guardSummary = z.object({
  id: z.int(),
  repo: z.string().describe("Whose released bugs it looks for"),
  place: z.string().describe("The folder or URL"),
  ref: z.string(),
  commit: z.string().nullable(),
  tests_from: z.string().describe("The release, or the export's file"),
  strict: z.boolean(),
  state: z.enum([...guardOutcomeSchema.options, "queued", "running"]),
  passed: z.boolean().nullable().describe("Whether the command exits 0. Null until it has ended"),
  reason: z.string(),
  created_at: z.string(),
});
export type GuardSummary = z.infer<typeof guardSummary>;

export const guardView = guardSummary.extend({
  counts: z.record(guardResultSchema.shape.state, z.int()),
  results: z.array(guardResultSchema).describe("The worst first"),
  job: jobView.nullable(),
});
export type GuardView = z.infer<typeof guardView>;

export const suspectView = z.object({ instance_id: z.string(), verification_id: z.int() });
export type SuspectView = z.infer<typeof suspectView>;
