import { z } from "zod";
import { candidateView } from "../../collect";
import { languageSchema } from "../../engine/languages";
import {
  componentSchema,
  editKindSchema,
  narrowingSchema,
  partSchema,
  textsSchema,
  versionContentSchema,
} from "../../engine/task";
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

export const textsView = z.object({
  version: z.string(),
  texts: textsSchema,
  left_out: z.array(z.string()).describe("Texts that are binary or too large to edit. An edit keeps them as they are"),
});
export type TextsView = z.infer<typeof textsView>;

export const savedEditView = z.object({
  instance_id: z.string(),
  version: z.string(),
  parent: z.string(),
  parts: z.array(partSchema),
  merged: z.boolean().describe("The instance had moved on, and the edit was merged with that"),
  returns: z.boolean().describe("An earlier version has this very content, so its reviews apply again"),
});
export type SavedEditView = z.infer<typeof savedEditView>;

export const conflictView = z.object({
  version: z.string().describe("The current version. Name it as the base when saving again"),
  editor: z.string().nullable().describe("Who made it. Null for the pipeline"),
  texts: textsSchema.describe("The whole edit, with all of the other's changes that don't collide with it"),
  theirs: textsSchema.describe("Each text in conflict, with the other's lines where they collide"),
});
export type ConflictView = z.infer<typeof conflictView>;

const listChange = z.object({ added: z.array(z.string()), removed: z.array(z.string()) });

export const historyEntry = z.object({
  version: z.string(),
  candidate_id: z.string(),
  kind: editKindSchema,
  parent: z.string().nullable(),
  merged_from: z.string().nullable(),
  editor: z.string().nullable(),
  note: z.string(),
  created_at: z.string(),
  state: instanceStateSchema,
  returns: savedEditView.shape.returns,
  changes: z.array(z.object({ part: partSchema, blob: z.string().describe("A patch from the parent") })),
  replaced_edits: z.array(partSchema).describe("Parts in which the pipeline replaced a curator's text"),
  job: jobView.nullable(),
  verification: z.object({ id: z.int(), reason: z.string() }).nullable(),
  tests: z
    .object({ since: z.string(), FAIL_TO_PASS: listChange, PASS_TO_PASS: listChange })
    .nullable()
    .describe("How the lists differ from those of the last version before it that was run"),
});
export type HistoryEntry = z.infer<typeof historyEntry>;
