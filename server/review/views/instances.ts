import { z } from "zod";
import { candidateView } from "../../collect";
import { languageSchema } from "../../engine/languages";
import { componentSchema, narrowingSchema, versionContentSchema } from "../../engine/task";
import { jobView } from "../../platform";
import { instanceStateSchema, splitSchema } from "../../platform/rules";
import { verificationView } from "../../reproduce";
import { progressView, reviewDraftView, reviewView } from "./reviews";

export const instanceSummary = z.object({
  instance_id: z.string(),
  state: instanceStateSchema,
  verified: z.boolean().describe("Whether its newest verification reproduced the bug, whatever was decided since"),
  version: z.string(),
  title: z.string(),
  repo: z.string(),
  language: languageSchema,
  component: componentSchema.nullable().describe("As its reviewers settled it, or else as it came"),
  source_kind: z.enum(["git", "npm", "pypi"]),
  releases: z.array(z.string()).describe("The releases that hold any version of it"),
  progress: progressView,
});
export type InstanceSummary = z.infer<typeof instanceSummary>;

export const queueView = z.object({
  offset: z.int().describe("Where the page starts"),
  total: z.int().describe("Of those that pass the filters"),
  groups: z.array(
    z.object({
      title: z.string(),
      offset: z.int().describe("Where the group starts"),
      total: z.int(),
      drafts: z.int(),
      instances: z.array(instanceSummary).describe("Those of the group that are on the page"),
    }),
  ),
  first_waiting: z.array(z.string()).describe("The first ten that pass the filters and wait for the caller"),
  unfiltered: z.object({ instances: z.int(), approved: z.int(), under_review: z.int(), being_verified: z.int() }),
});
export type QueueView = z.infer<typeof queueView>;

export const instanceView = instanceSummary.extend({
  is_current: z.boolean().describe("False when a later version or verification has replaced this one"),
  candidate_id: z.string(),
  origin: candidateView.shape.origin,
  content: versionContentSchema,
  workspace_blob: z.string(),
  verification: verificationView.nullable(),
  narrowing: narrowingSchema.extend({ job_id: z.int() }).nullable().describe("Its gold patch is one of the two"),
  job: jobView.nullable().describe("The newest job that verified it, or tried to"),
  suite_job: jobView.nullable().describe("The newest job that works out its suite, while it has none"),
  reviews: z.array(reviewView).describe("Newest first. Others' are left out until there are enough"),
  draft: reviewDraftView.nullable().describe("The caller's"),
  may_adjudicate: z.boolean(),
  other_versions: z.array(z.object({ version: z.string(), state: instanceStateSchema, candidate_id: z.string() })),
  released_in: z.array(z.object({ release: z.string(), split: splitSchema, version: z.string() })),
});
export type InstanceView = z.infer<typeof instanceView>;
