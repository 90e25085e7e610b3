import { z } from "zod";
import type { Setting } from "../../platform/rules";

export const reviewPolicySchema = z.object({
  reviews_needed: z.int().min(1).max(9).describe("Blind reviews for each instance"),
  lease_seconds: z.int().min(5).max(86_400).describe("How long a place is kept for a curator who has gone quiet"),
});
export type ReviewPolicy = z.infer<typeof reviewPolicySchema>;

export const DEFAULT_POLICY: ReviewPolicy = { reviews_needed: 1, lease_seconds: 900 };

export const REVIEW_POLICY: Setting<ReviewPolicy> = { name: "review_policy", initial: DEFAULT_POLICY };
