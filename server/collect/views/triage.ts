import { z } from "zod";
import { causeSchema } from "../../engine/base";
import { changesSchema, componentSchema, sandboxKindSchema } from "../../engine/task";
import { jobView } from "../../platform";
import { candidateStateSchema } from "../../platform/rules";
import { confidenceSchema, estimateSchema, verdictSchema, voteSchema } from "../rules/judge";
import { reportSchema } from "../rules/report";
import { originSchema, triageDecisionSchema } from "../rules/triage";
import { importedView } from "./discovery";

export const candidateView = z.object({
  id: z.string(),
  url: z.string().nullable(),
  state: candidateStateSchema.describe("new until it is kept or dropped, and then how its reproduction stands"),
  verdict: verdictSchema.nullable().describe("This installation's judge's, and never an imported one"),
  origin: originSchema,
  changes: changesSchema.describe("What its patch changes. With no_source it can't be the fix"),
  title: z.string(),
  source_label: z.string(),
  instance_id: z.string().nullable(),
  version: z.string().nullable(),
  verification_id: z.int().nullable(),
  reason: z.string(),
  sandbox: sandboxKindSchema.nullable(),
  progress: z.number(),
  job: jobView.nullable().describe("The newest job of its reproduction"),
});
export type CandidateView = z.infer<typeof candidateView>;

export const triageItem = z.object({
  id: z.string(),
  title: z.string(),
  repo: z.string().nullable(),
  origin: originSchema,
  changes: changesSchema,
  verdict: verdictSchema.nullable(),
  confidence: confidenceSchema.nullable(),
  split: z.boolean(),
  audited: z.boolean().describe("The judge rejected it, and it was drawn for the random audit"),
  component: componentSchema.nullable().describe("A curator's, else the judge's"),
  decision: triageDecisionSchema.nullable(),
});
export type TriageItem = z.infer<typeof triageItem>;

const judgingView = z.object({
  waiting: z.int(),
  waits_for: z.object({ cause: causeSchema, reason: z.string() }).nullable(),
  failed: z.int(),
  last_failure: z.object({ job_id: z.int(), reason: z.string() }).nullable(),
});
export type JudgingView = z.infer<typeof judgingView>;

export const triageListView = z.object({
  items: z.array(triageItem).describe("Split votes first, then the likeliest to become instances"),
  total: z.int().describe("Of those that pass the filters"),
  repos: z.array(z.string()),
  judging: judgingView,
});
export type TriageListView = z.infer<typeof triageListView>;

export const repositoriesView = z.object({
  repos: z.array(z.string()).describe("The first 50 that match"),
  total: z.int().describe("Whether or not they match"),
});
export type RepositoriesView = z.infer<typeof repositoriesView>;

const judgmentView = z.object({
  id: z.int(),
  prompt_version: z.string(),
  model: z.string(),
  verdict: verdictSchema,
  component: componentSchema.nullable(),
  confidence: confidenceSchema,
  split: z.boolean(),
  votes: z.array(voteSchema),
  created_at: z.string(),
});
export type JudgmentView = z.infer<typeof judgmentView>;

export const triageView = triageItem.extend({
  candidate: candidateView,
  report: reportSchema,
  judgments: z.array(judgmentView).describe("The newest first"),
  judge_job: jobView.nullable(),
  trace_job: jobView.nullable(),
  decisions: z
    .array(
      z.object({
        candidate_id: z.string().describe("Its own, or that of one which was merged into it"),
        decision: triageDecisionSchema.nullable(),
        component: componentSchema.nullable(),
        curator: z.string(),
        created_at: z.string(),
      }),
    )
    .describe("The newest first"),
  imports: z.array(importedView),
});
export type TriageView = z.infer<typeof triageView>;

export const actionView = z.object({ action_id: z.string().describe("Undoes it"), ids: z.array(z.string()) });
export type ActionView = z.infer<typeof actionView>;

export const qualityView = z.object({
  audit_percent: z.int(),
  judges: z.array(
    z.object({
      prompt_version: z.string(),
      model: z.string(),
      accepted: z.int(),
      accepted_kept: z.int(),
      accepted_dropped: z.int(),
      rejected: z.int(),
      audited: z.int(),
      audited_kept: z.int(),
      audited_dropped: z.int(),
      audit_open: z.int(),
      precision: estimateSchema.nullable(),
      recall: estimateSchema.nullable(),
    }),
  ),
});
export type QualityView = z.infer<typeof qualityView>;
