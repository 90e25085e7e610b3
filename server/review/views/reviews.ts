import { z } from "zod";
import { testFlagSchema } from "../../engine/checks";
import { decisionSchema } from "../../platform/rules";
import { checkSchema, duplicateSchema } from "../rules/checklist/checks";
import { leakSchema } from "../rules/checklist/leak";
import { reviewKindSchema } from "../rules/consensus";
import { lineAnchorSchema } from "../rules/line-anchor";
import { rubricSchema } from "../rules/rubric";
import { reviewPolicySchema, turnSchema } from "../rules/turn";

export const progressView = z.object({
  turn: turnSchema.describe("What it asks of the caller"),
  given: z.int().describe("Reviews that stand"),
  needed: z.int(),
  assigned_to: z.array(z.string()),
  is_assigned_to_me: z.boolean(),
  held_by: z.array(z.string()).describe("The others for whom a lease or an assignment keeps a place"),
});
export type ProgressView = z.infer<typeof progressView>;

export const reviewView = z.object({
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
