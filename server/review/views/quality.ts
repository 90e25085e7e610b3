import { z } from "zod";
import { decisionSchema } from "../../platform/rules";
import { agreementSchema, topicSchema } from "../rules/agreement";
import { reviewKindSchema } from "../rules/consensus";
import { periodUnitSchema, progressSchema } from "../rules/quality";
import { rubricSchema } from "../rules/rubric";

const tally = z.object({
  reviews: z.int().describe("With adjudications, and without what was undone"),
  approved: z.int(),
  rejected: z.int(),
  hidden: z.int().describe("Other curators' reviews that are still blind"),
  timed: z.int(),
  median_seconds: z.number().nullable(),
});
export type Tally = z.infer<typeof tally>;

const throughputView = tally.extend({
  settled: z.object({ approved: z.int(), rejected: z.int() }),
  waiting: z.object({ unreviewed: z.int(), under_review: z.int(), disputed: z.int() }),
  unit: periodUnitSchema,
  periods: z.array(z.object({ from: z.string(), to: z.string(), reviews: z.int(), settled: z.int() })),
  curators: z.array(tally.extend({ reviewer: z.string(), last_at: z.string() })),
});
export type ThroughputView = z.infer<typeof throughputView>;

const topicView = z.object({
  topic: topicSchema,
  answers: z.array(z.object({ answer: z.string(), reviews: z.int() })),
  overall: agreementSchema,
  pairs: z.array(agreementSchema.extend({ reviewer: z.string(), other: z.string() })),
});
export type TopicView = z.infer<typeof topicView>;

export const reviewQualityView = z.object({
  reviews_needed: z.int(),
  throughput: throughputView,
  agreement: z.array(topicView),
});
export type ReviewQualityView = z.infer<typeof reviewQualityView>;

const listedReview = z.object({
  id: z.int(),
  reviewer: z.string(),
  kind: reviewKindSchema,
  opinion: z
    .object({ decision: decisionSchema, rubric: rubricSchema.nullable(), note: z.string() })
    .nullable()
    .describe("Null while it is blind to you"),
  withdrawn: z.boolean(),
  seconds: z.int().nullable(),
  imported_from: z.string().nullable(),
  created_at: z.string(),
});
export type ListedReview = z.infer<typeof listedReview>;

export const reviewListView = z.object({
  total_versions: z.int(),
  total_reviews: z.int(),
  versions: z.array(
    z.object({
      instance_id: z.string(),
      version: z.string(),
      verification_id: z.int().nullable(),
      title: z.string(),
      progress: progressSchema,
      reviews: z.array(listedReview),
    }),
  ),
});
export type ReviewListView = z.infer<typeof reviewListView>;

export const sheetImportView = z.object({
  preview: z.boolean().describe("If true, nothing was stored, and the counts say what would be"),
  imported: z.int(),
  unchanged: z.int(),
  rejected: z.array(z.object({ where: z.string(), reason: z.string() })),
  unlabelled: z.int().describe("Rows with no decision yet, which are passed over"),
  columns: z.array(
    z.object({
      title: z.string(),
      read_as: z.string().nullable(),
      is_unknown: z.boolean().describe("Nothing is imported until it is named as a reviewer's or left out"),
    }),
  ),
  first_reviews: z
    .array(z.object({ where: z.string(), instance_id: z.string(), reviewer: z.string(), decision: decisionSchema }))
    .describe("The first 20 of those imported"),
});
export type SheetImportView = z.infer<typeof sheetImportView>;
