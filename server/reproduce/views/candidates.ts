import { z } from "zod";
import {
  buildRecordSchema,
  findingSchema,
  roundOutcomeSchema,
  runRecordSchema,
  sandboxKindSchema,
  storedSuiteSchema,
  suiteSchema,
} from "../../engine/task";
import { jobView } from "../../platform";
import { reproductionStateSchema } from "../../platform/rules";
import { actionSchema, pipelineRowSchema, spentSchema, startingStageSchema, yieldSchema } from "../rules";

export const reproductionView = z.object({
  instance_id: z.string().nullable(),
  state: reproductionStateSchema,
  reason: z.string(),
  FAIL_TO_PASS: z.array(z.string()),
  PASS_TO_PASS: z.array(z.string()),
  files_left_out_for_time: suiteSchema.shape.files_left_out_for_time,
  flaky: z.array(z.string()),
  cause: z.string().nullable(),
  failure_match: z.enum(["matched", "unclear", "mismatch"]).nullable(),
  sandbox: sandboxKindSchema.nullable(),
  dockerfile_built: z.boolean(),
  candidate_id: z.string(),
  version: z.string().nullable(),
});
export type ReproductionView = z.infer<typeof reproductionView>;

const usage = spentSchema.extend({ duration_ms: z.number().describe("How long its jobs ran, without the queue") });

const roundView = usage.extend({
  id: z.int(),
  action: actionSchema,
  note: z.string().describe("For a round of the model's, in its own words"),
  borrowed_from: z.string().nullable().describe("The instance whose recipe it reuses"),
  changes_blob: z.string().nullable().describe("A patch to the Dockerfile and the test, from the round before"),
  outcome: roundOutcomeSchema.nullable().describe("Null until it has ended"),
  reason: z.string().nullable(),
  stopped: z.string().nullable().describe("Why no round followed, such as a spent budget"),
  instance_id: z.string().nullable(),
  verification_id: z.int().nullable(),
  logs: z.array(z.object({ title: z.string(), blob: z.string() })),
  jobs: z.array(jobView.pick({ id: true, kind: true, label: true })),
  calls: z.array(z.object({ id: z.int(), model: z.string() })),
});
export type RoundView = z.infer<typeof roundView>;

export const timelineView = z.object({
  attempts: z.array(
    usage.extend({
      id: z.int(),
      stage: startingStageSchema,
      hint: z.string().nullable(),
      asked_by: z.string().nullable(),
      created_at: z.string(),
      rounds: z.array(roundView),
    }),
  ),
  is_active: z.boolean(),
  obstacles: z
    .record(z.enum([...startingStageSchema.options, "hint"]), z.string().nullable())
    .describe("For each stage, why it can't be retried from there, and why a hint would go unread"),
});
export type TimelineView = z.infer<typeof timelineView>;

export const pipelineView = z.object({
  under_way: z.int().describe("Candidates that are left out, as they have not ended"),
  overall: yieldSchema,
  by: z.record(z.enum(["stage", "language", "model", "tests", "origin"]), z.array(yieldSchema)),
  candidates: z.array(pipelineRowSchema),
});
export type PipelineView = z.infer<typeof pipelineView>;

export const verificationView = findingSchema.extend({
  id: z.int(),
  job_id: z.int(),
  FAIL_TO_PASS: z.array(z.string()),
  PASS_TO_PASS: z.array(z.string()),
  flaky: z.array(z.string()),
  suite: storedSuiteSchema.nullable().describe("The rest of PASS_TO_PASS. Null until it is worked out"),
  dockerfile_built: z.boolean(),
  build: buildRecordSchema,
  runs: z.object({ before: z.array(runRecordSchema), after: z.array(runRecordSchema) }),
  created_at: z.string(),
});

export type VerificationView = z.infer<typeof verificationView>;
