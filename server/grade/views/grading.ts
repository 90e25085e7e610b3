import { z } from "zod";
import { causeSchema } from "../../engine/base";
import { localisationSchema } from "../../engine/checks";
import {
  buildRecordSchema,
  gradedTestSchema,
  gradeStateSchema,
  repeatSchema,
  runRecordSchema,
} from "../../engine/task";
import { jobView } from "../../platform";
import { byUsageField, controlSchema, splitSchema, systemSchema, usageSchema } from "../../platform/rules";
import { decisionOnPatch, endingSchema, submissionLink, verdictSchema } from "../rules";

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

const localisationRate = z.object({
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

const lookView = z.object({ id: z.int(), curator: z.string(), note: z.string(), created_at: z.string() });
export type LookView = z.infer<typeof lookView>;

const predictionLink = z.object({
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

export const resultView = z.object({
  instance_id: z.string(),
  prediction_id: z.int().nullable().describe("Null when the file had nothing for this instance"),
  state: gradeStateSchema,
  reason: z.string(),
  cause: causeSchema.nullable().describe("Why it could not run"),
});
export type ResultView = z.infer<typeof resultView>;

export const submissionView = z.object({
  id: z.int(),
  name: z.string(),
  release: z.string(),
  split: splitSchema.nullable(),
  control: controlSchema.nullable(),
  state: z.enum(["grading", "could_not_run", "graded"]),
  resolved: z.int(),
  total: z.int(),
  missing: z.int().describe("Instances that it has no prediction for"),
  agent: z.string().nullable(),
  model: z.string().nullable(),
  carried_from: submissionLink.nullable().describe("The upload to an earlier release that it was carried over from"),
  visibility: z
    .enum(["public", "private", "withdrawn"])
    .describe("Unless public, only its submitter and curators see it"),
  results: z.array(resultView),
  may_manage: z.boolean().describe("The caller uploaded it, or is a curator. Only then are the next two given"),
  ignored_ids: z.array(z.string()).describe("In the file, but not in the release or split"),
  file_blob: z.string().nullable(),
  created_at: z.string(),
});
export type SubmissionView = z.infer<typeof submissionView>;

export const submissionSummary = submissionView
  .pick({ id: true, name: true, release: true, split: true, control: true, state: true, total: true })
  .extend({ resolved: z.int().nullable().describe("Null until it is graded") });
export type SubmissionSummary = z.infer<typeof submissionSummary>;

const usageTotal = z.object({ total: z.number(), predictions: z.int().describe("How many gave this figure") });

export const submissionDetail = submissionView.extend({
  results: z.array(
    resultView.extend({
      reused: z.boolean(),
      usage: usageSchema,
      located: z.object({ file: z.boolean().nullable(), function: z.boolean().nullable() }),
    }),
  ),
  configuration: z.string().nullable(),
  stated_cost_usd: z.number().nullable().describe("For the whole run, where the submitter gave it"),
  usage: z.object(byUsageField(() => usageTotal.nullable())),
  localisation: z.object({ file: localisationRate, function: localisationRate }),
});
export type SubmissionDetail = z.infer<typeof submissionDetail>;

export const predictionView = resultView.extend({
  prediction_id: z.int(),
  title: z.string(),
  version: z.string(),
  verification_id: z.int(),
  submission: submissionView.pick({ id: true, name: true, release: true, control: true }).nullable(),
  withheld: z.boolean().describe("Its instance is sealed to you, so it has only its outcome"),
  patch_blob: z.string().nullable().describe("Null where it is withheld, unless it is yours"),
  repairs: z.array(z.string()),
  set_aside: z
    .array(z.string())
    .describe("Files of the official tests, their runner or the install that the patch tried to change"),
  tests: z.array(gradedTestSchema),
  build: buildRecordSchema.nullable().describe("Given to curators only, as the job is"),
  run: runRecordSchema.nullable(),
  job: jobView.nullable(),
  created_at: z.string(),
});
export type PredictionView = z.infer<typeof predictionView>;

export const predictionDetail = predictionView.extend({
  reused: z.boolean(),
  reused_from: predictionLink.extend({ ran_at: z.string() }).nullable().describe("The prediction whose run this is"),
  repeats: z.array(repeatSchema).describe("The other runs that its verdict rests on"),
  localisation: localisationSchema.nullable(),
  usage: usageSchema,
  has_trajectory: z.boolean(),
  attempt: z
    .object({
      ending: endingSchema,
      detail: z.string().nullable(),
      run_id: z.int().nullable(),
      experiment_id: z.int().optional(),
    })
    .nullable()
    .describe("How its agent ended, if that was run here. The last two are for curators"),
  correctness: z
    .object({
      verdict: verdictSchema,
      votes: z.array(z.object({ decision: decisionOnPatch, note: z.string(), created_at: z.string() })),
      gold_overlap: z.number().nullable().describe("The share of the gold patch's new code that it holds"),
      pair_id: z.string().nullable().describe("For curators, once it is decided"),
    })
    .nullable()
    .describe("Of a submission's passing patch. Where it is sealed to you, only the verdict is given"),
  looks: z.array(lookView).nullable().describe("For curators, where it is flagged: who has looked at it"),
});
export type PredictionDetail = z.infer<typeof predictionDetail>;

const count = z.int();
const ids = z.array(z.string());

/** SWE-bench's run report, and then what Bugsmith adds to it. */
export const runReportView = z.object({
  total_instances: count,
  submitted_instances: count,
  completed_instances: count,
  resolved_instances: count,
  unresolved_instances: count,
  empty_patch_instances: count,
  error_instances: count,
  completed_ids: ids,
  incomplete_ids: ids,
  empty_patch_ids: ids,
  submitted_ids: ids,
  resolved_ids: ids,
  unresolved_ids: ids,
  error_ids: ids.describe("Those that could not run"),
  schema_version: z.literal(2),
  submission_id: z.int(),
  ignored_ids: ids,
  outcome_ids: z.record(gradeStateSchema, ids).describe("Each submitted id, under its one outcome"),
  missing_ids: ids,
  reused_ids: ids,
  ...submissionDetail.pick({
    agent: true,
    model: true,
    carried_from: true,
    usage: true,
    stated_cost_usd: true,
    localisation: true,
    results: true,
  }).shape,
});
export type RunReportView = z.infer<typeof runReportView>;
