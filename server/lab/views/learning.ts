import { z } from "zod";
import { capSchema, componentSchema, gradeStateSchema } from "../../engine/task";
import { endingSchema } from "../../grade/rules";
import { jobView } from "../../platform";
import { splitSchema, usageSchema } from "../../platform/rules";
import { definitionSchema, limitsSchema } from "../rules/agents/definition";
import { findingSchema } from "../rules/experiments/findings";
import { rulingSchema } from "../rules/experiments/gate";
import { loopEndingSchema, loopSettingsSchema, stepSchema } from "../rules/experiments/loop";
import { costSchema, forecastSchema, planSchema, spentSchema } from "../rules/experiments/plan";
import { lessonSchema } from "../rules/skills/skill";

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

const attemptView = z.object({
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

export const gridForecast = z.object({
  runs: z.array(z.object({ agent: z.string(), model: z.string(), attempts: z.int(), cost: costSchema })),
  cost: costSchema,
  day_cap: capSchema.describe("The runs pause when it is spent, and go on the next day"),
});
export type GridForecast = z.infer<typeof gridForecast>;

const waiting = z.enum(["running", "paused", "stopped", "could_not_run"]);

const skillVersionView = z.object({
  version: z.int(),
  author: z.string().nullable().describe("Null for the model"),
  source: z
    .object({ release: z.string(), component: componentSchema.nullable(), cases: z.int(), call_id: z.int() })
    .nullable()
    .describe("What it was distilled from. Null for an edit"),
  created_at: z.string(),
});

const skillSummary = skillVersionView.extend({ name: z.string(), description: z.string(), lessons: z.int() });
export type SkillSummary = z.infer<typeof skillSummary>;

export const skillView = skillSummary.extend({
  text: z.string().describe("The SKILL.md"),
  lessons: z.array(lessonSchema),
  learned_from: z.array(z.string()),
  versions: z.array(skillVersionView).describe("Newest first"),
});
export type SkillView = z.infer<typeof skillView>;

export const distillationView = z.object({ id: z.int(), name: z.string(), job: jobView, version: z.int().nullable() });
export type DistillationView = z.infer<typeof distillationView>;

export const skillsView = z.object({
  skills: z.array(skillSummary),
  distilling: z.array(distillationView).describe("Each skill's latest distillation, unless it is done"),
});
export type SkillsView = z.infer<typeof skillsView>;

export const forecastView = z.object({ plan: planSchema, ...forecastSchema.shape });
export type ForecastView = z.infer<typeof forecastView>;

export const rulingView = rulingSchema.extend({
  id: z.int(),
  experiment_id: z.int(),
  arm: z.int(),
  name: z.string(),
  hash: z.string(),
  asked_by: z.string(),
  created_at: z.string(),
  rolled_back: z.object({ curator: z.string(), created_at: z.string() }).nullable(),
});
export type RulingView = z.infer<typeof rulingView>;

export const experimentSummary = z.object({
  id: z.int(),
  title: z.string(),
  agent: z.string(),
  release: z.string(),
  split: splitSchema,
  loop_id: z.int().nullable(),
  state: z.enum([...waiting.options, "grading", "graded"]),
  reason: z.string().nullable(),
  runs: z.int(),
  graded: z.int(),
  created_at: z.string(),
});
export type ExperimentSummary = z.infer<typeof experimentSummary>;

const trialView = attemptView.omit({ usage: true }).extend({
  arm: z.int(),
  repeat: z.int(),
  first_call_id: z.int().nullable(),
  first_prompt: z.string().nullable().describe("The hash of its first request, as sent"),
});
export type TrialView = z.infer<typeof trialView>;

export const experimentView = experimentSummary.extend({
  plan: planSchema,
  spent: spentSchema,
  arms: z.array(
    z.object({
      rate: z.number().nullable().describe("By the plan's metric. Null if it is not scored"),
      faults: z.array(z.string()).describe("Why it is not scored"),
      doubts: z.array(z.string()),
      answered_by: z.array(z.string()),
      spent: spentSchema,
      won: z.array(z.string()),
      lost: z.array(z.string()),
    }),
  ),
  findings: z.array(findingSchema),
  trials: z.array(trialView).describe("In the order in which they run"),
  rulings: z.array(rulingView).describe("Newest first"),
});
export type ExperimentView = z.infer<typeof experimentView>;

export const loopView = z.object({
  id: z.int(),
  release: z.string(),
  settings: loopSettingsSchema,
  state: z.enum([...waiting.options, ...loopEndingSchema.options]),
  reason: z.string().nullable(),
  spent: spentSchema,
  steps: z.array(stepSchema),
  created_at: z.string(),
});
export type LoopView = z.infer<typeof loopView>;

const pointView = z.object({
  release: z.string(),
  promotion: z.int().nullable().describe("The ruling that made this configuration current. Null for the definition"),
  promoted_here: z.boolean().describe("It was chosen for this very result, which therefore tends to flatter it"),
  rate: z.number(),
  ci_low: z.number(),
  ci_high: z.number(),
  instances: z.int(),
  experiment_id: z.int().nullable(),
  run_id: z.int().nullable(),
  created_at: z.string(),
});
export type PointView = z.infer<typeof pointView>;

export const currentView = z.object({
  agent: z.string(),
  definition: definitionSchema,
  promotion: z.int().nullable(),
  promotions: z.array(rulingView).describe("Newest first"),
  points: z.array(pointView).describe("Its resolve rate on test splits, oldest first"),
  loops: z.array(loopView),
  schedule: z
    .object({ every_days: z.int(), settings: loopSettingsSchema, due_at: z.string(), skipped: z.string().nullable() })
    .nullable(),
});
export type CurrentView = z.infer<typeof currentView>;
