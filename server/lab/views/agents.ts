import { z } from "zod";
import { gradeStateSchema } from "../../engine/task";
import { endingSchema } from "../../grade/rules";
import { splitSchema, usageSchema } from "../../platform/rules";
import { definitionSchema, limitsSchema } from "../rules/agents/definition";

export const agentRunSummary = z.object({
  id: z.int(),
  agent: z.string(),
  model: z.string(),
  system: z.string().describe("Its name on the leaderboard"),
  release: z.string(),
  split: splitSchema.nullable(),
  private: z.boolean(),
  state: z.enum(["running", "paused", "stopped", "could_not_run", "grading", "graded"]),
  reason: z.string().nullable().describe("Why it is paused, or could not run"),
  total: z.int(),
  attempted: z.int(),
  crashed: z.int(),
  resolved: z.int().nullable().describe("Null until it is graded"),
  submission_id: z.int().nullable(),
  created_at: z.string(),
});
export type AgentRunSummary = z.infer<typeof agentRunSummary>;

export const attemptView = z.object({
  instance_id: z.string(),
  state: z.enum([...endingSchema.options, "queued", "running", "paused", "cancelled", "could_not_run"]),
  detail: z.string(),
  usage: usageSchema,
  job_id: z.int().nullable().describe("Which has its log and its calls of the model"),
  prediction_id: z.int().nullable(),
  outcome: gradeStateSchema.nullable(),
});
export type AttemptView = z.infer<typeof attemptView>;

export const agentRunView = agentRunSummary.extend({
  definition: definitionSchema,
  limits: limitsSchema,
  spent: z.object({ tokens: z.number(), usd: z.number() }).describe("So far, also on attempts that did not finish"),
  attempts: z.array(attemptView),
});
export type AgentRunView = z.infer<typeof agentRunView>;
