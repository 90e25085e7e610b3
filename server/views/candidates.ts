import { z } from "zod";
import { reproductionStateSchema } from "../domain/states";
import { sandboxKindSchema } from "../domain/test-results";
import { jobView } from "./jobs";

export const candidateView = z.object({
  id: z.string(),
  url: z.string().nullable(),
  state: reproductionStateSchema,
  verdict: z.null().describe("No judge has seen it"),
  origin: z.enum(["starter", "added"]),
  title: z.string(),
  source_label: z.string(),
  instance_id: z.string().nullable(),
  version: z.string().nullable(),
  verification_id: z.int().nullable(),
  reason: z.string(),
  sandbox: sandboxKindSchema.nullable(),
  progress: z.number(),
  job: jobView.describe("Its newest job"),
});
export type CandidateView = z.infer<typeof candidateView>;

export const reproductionView = z.object({
  instance_id: z.string().nullable(),
  state: reproductionStateSchema,
  reason: z.string(),
  FAIL_TO_PASS: z.array(z.string()),
  PASS_TO_PASS: z.array(z.string()),
  flaky: z.array(z.string()),
  cause: z.string().nullable(),
  failure_match: z.enum(["matched", "unclear", "mismatch"]).nullable(),
  sandbox: sandboxKindSchema.nullable(),
  dockerfile_built: z.boolean(),
  candidate_id: z.string(),
  version: z.string().nullable(),
});
export type ReproductionView = z.infer<typeof reproductionView>;
