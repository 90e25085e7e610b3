import { z } from "zod";
import { splitSchema, systemSchema, usageSchema } from "../../platform/rules";
import { submissionLink } from "../rules/board/board";

const names = z.array(z.string());

export const previewView = z.object({
  release: z.string(),
  split: splitSchema.nullable(),
  total: z.int().describe("The instances of the release or split"),
  usable: z.int().describe("Matched patches that git can read. Whether they apply is known only once they are graded"),
  empty: z.int(),
  unusable: z.int(),
  matched: z.array(
    z.object({
      instance_id: z.string(),
      patch: z.enum(["usable", "empty", "unusable"]),
      fault: z.string().nullable().describe("Why it is unusable"),
      repairs: names,
      notes: names,
      usage: usageSchema,
      has_trajectory: z.boolean(),
    }),
  ),
  unknown_ids: names.describe("In the files, but not in the release or split"),
  missing_ids: names.describe("In the release or split, but not in the files"),
  repeated: z.array(z.object({ instance_id: z.string(), places: names, differ: z.boolean() })),
  system: systemSchema.describe("As the files have it"),
  unmatched_trajectories: names,
  passed_over: names.describe("Files that hold neither the predictions nor a trajectory"),
  obstacle: z.string().nullable().describe("Why it can't be graded as it is"),
});
export type PreviewView = z.infer<typeof previewView>;

export const localisationRate = z.object({
  located: z.int(),
  total: z.int(),
  rate: z.number().nullable(),
  unmeasured: z.int().describe("Left out of the total: not run yet, not parsed, or sealed"),
});
export type LocalisationRate = z.infer<typeof localisationRate>;

export const trajectoryView = z.object({
  total: z.int(),
  next_offset: z.int().nullable(),
  steps: z.array(z.object({ number: z.int(), role: z.string(), text: z.string(), clipped: z.boolean() })),
});
export type TrajectoryView = z.infer<typeof trajectoryView>;

export const lookView = z.object({ id: z.int(), curator: z.string(), note: z.string(), created_at: z.string() });
export type LookView = z.infer<typeof lookView>;

export const predictionLink = z.object({
  prediction_id: z.int(),
  submission: submissionLink.nullable().describe("Null for a single try"),
});
export type PredictionLink = z.infer<typeof predictionLink>;

export const flagView = predictionLink.extend({
  instance_id: z.string(),
  reason: z.string(),
  patch_blob: z.string(),
  log_blob: z.string().nullable(),
  reused_by: z.array(predictionLink).describe("Other predictions with this same patch and run"),
  looks: z.array(lookView),
  created_at: z.string(),
});
export type FlagView = z.infer<typeof flagView>;

export const flagsView = z.object({
  waiting: z.int(),
  looked_at: z.int(),
  page_size: z.int(),
  flags: z.array(flagView),
});
export type FlagsView = z.infer<typeof flagsView>;

export const tryChoicesView = z.object({
  instances: z.array(z.object({ instance_id: z.string(), title: z.string() })).describe("The first 50 that match"),
  total: z.int().describe("Whether or not they match"),
});
export type TryChoicesView = z.infer<typeof tryChoicesView>;
