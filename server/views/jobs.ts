import { z } from "zod";
import { causeSchema } from "../domain/errors";
import { jobKindSchema, jobStateSchema } from "../domain/states";

export const jobView = z.object({
  id: z.int(),
  kind: jobKindSchema,
  title: z.string(),
  subject: z.string().describe("A candidate's id, a version's hash or a prediction's id"),
  batch: z.string().describe("What it was asked for: candidate:ID, submission:ID or prediction:ID"),
  state: jobStateSchema,
  attempts: z.int(),
  step: z.string().nullable(),
  progress: z.number(),
  cause: causeSchema.nullable(),
  error: z.string().nullable(),
  created_at: z.string(),
  started_at: z.string().nullable(),
  finished_at: z.string().nullable(),
});
export type JobView = z.infer<typeof jobView>;

export const jobLogView = z.object({
  text: z.string(),
  next: z.int().describe("The offset to ask for next"),
  active: z.boolean(),
});
export type JobLogView = z.infer<typeof jobLogView>;
