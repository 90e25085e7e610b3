import { z } from "zod";
import { topicSchema } from "../agreement/topics";

export const progressSchema = z.enum([
  "unreviewed",
  "under_review",
  "disputed",
  "approved",
  "rejected",
  "unverified",
  "replaced",
]);
export type Progress = z.infer<typeof progressSchema>;

export const PROGRESS_WORDS: Record<Progress, string> = {
  unreviewed: "Not yet reviewed",
  under_review: "Under review",
  disputed: "Disputed",
  approved: "Approved",
  rejected: "Rejected",
  unverified: "Not verified",
  replaced: "Earlier version",
};

export const showSchema = z.enum([
  "reviews",
  "timed",
  "blind",
  "settled",
  "waiting",
  "unreviewed",
  "under_review",
  "disputed",
  "compared",
  "disagreements",
]);
export type QualityFilter = z.infer<typeof showSchema>;

export const MOST_LISTED = 50;

/** Names the reviews behind one figure. */
export const reviewFilterSchema = z.object({
  show: showSchema.default("reviews"),
  reviewer: z.string().optional(),
  other: z.string().optional().describe("The second of a pair, with `compared` or `disagreements`"),
  topic: topicSchema.default("decision"),
  answer: z.string().optional().describe("To the topic"),
  from: z.iso.date().optional().describe("The first day, in UTC"),
  to: z.iso.date().optional().describe("The last day"),
  page: z.coerce.number<number>().int().min(1).default(1).describe(`Of ${MOST_LISTED} versions`),
});
export type ReviewFilter = z.infer<typeof reviewFilterSchema>;
