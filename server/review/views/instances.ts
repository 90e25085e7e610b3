import { z } from "zod";
import { candidateView } from "../../collect";
import { testFlagSchema } from "../../engine/checks";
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
import { decisionSchema, instanceStateSchema, splitSchema } from "../../platform/rules";
import { verificationView } from "../../reproduce";
import { checkSchema, duplicateSchema } from "../rules/checklist/checks";
import { leakSchema } from "../rules/checklist/leak";
import { reviewKindSchema } from "../rules/consensus";
import { lackSchema } from "../rules/fairness/figures";
import { lineAnchorSchema } from "../rules/line-anchor";
import { rubricSchema } from "../rules/rubric";
import { reviewPolicySchema, turnSchema } from "../rules/turn";

const progressView = z.object({
  turn: turnSchema.describe("What it asks of the caller"),
  given: z.int().describe("Reviews that stand"),
  needed: z.int(),
  assigned_to: z.array(z.string()),
  is_assigned_to_me: z.boolean(),
  held_by: z.array(z.string()).describe("The others for whom a lease or an assignment keeps a place"),
});
export type ProgressView = z.infer<typeof progressView>;

const reviewView = z.object({
  id: z.int(),
  decision: decisionSchema,
  reviewer: z.string(),
  note: z.string(),
  created_at: z.string(),
  kind: reviewKindSchema,
  rubric: rubricSchema.nullable(),
  imported_from: z.string().nullable(),
  is_mine: z.boolean(),
  standing: z.enum(["stands", "replaced", "taken_back"]),
});
export type ReviewView = z.infer<typeof reviewView>;

export const reviewDraftView = z.object({ version: z.string(), rubric: rubricSchema, note: z.string() });
export type ReviewDraftView = z.infer<typeof reviewDraftView>;

export const leaseView = z.object({
  until: z.string().nullable().describe("Null where the instance has no place for the caller"),
});
export type LeaseView = z.infer<typeof leaseView>;

export const teamView = reviewPolicySchema.extend({
  curators: z.array(z.string()).describe("Empty while there are no accounts"),
  may_change_policy: z.boolean(),
  turns: z.record(turnSchema, z.int()).describe("How many instances ask each thing of the caller"),
});
export type TeamView = z.infer<typeof teamView>;

export const assignmentsView = z.array(z.object({ instance_id: z.string(), assigned_to: z.array(z.string()) }));
export type AssignmentsView = z.infer<typeof assignmentsView>;

const commentView = z.object({
  id: z.int(),
  version: z.string(),
  author: z.string(),
  body: z.string(),
  anchor: lineAnchorSchema.nullable(),
  created_at: z.string(),
});
export type CommentView = z.infer<typeof commentView>;

export const commentsView = z.object({
  comments: z.array(commentView),
  hidden: z.int().describe("Others' comments that wait until the caller has given a blind review"),
});
export type CommentsView = z.infer<typeof commentsView>;

export const checklistView = z.object({
  version: z.string(),
  verification_id: z.int().nullable(),
  checks: z.array(checkSchema),
  leak: leakSchema,
  new_names: z.array(testFlagSchema),
  duplicates: z.array(duplicateSchema).describe("The ten nearest at most, the nearest first"),
  compared_with: z.int().describe("How many other instances there are"),
});
export type ChecklistView = z.infer<typeof checklistView>;

export const licenceFilesView = z.array(z.object({ path: z.string(), text: z.string() }));
export type LicenceFilesView = z.infer<typeof licenceFilesView>;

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
  lacks: z.array(lackSchema).describe("What a verified version still needs in order to be fair"),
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
  is_dropped: z.boolean().describe("Its candidate was dropped in triage, or marked unusable"),
  content: versionContentSchema,
  needs_statement: z.boolean().describe("It was mined with no issue, and can't be approved until one is written"),
  is_unfair: z.boolean().describe("It has a test that is known to be unfair, and can't be approved"),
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
