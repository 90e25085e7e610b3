import { z } from "zod";

const interval = z.object({ low: z.number(), high: z.number() });

export const auditSummary = z.object({
  id: z.int(),
  release: z.string(),
  draw: z.int().describe("1 for the release's first audit"),
  draws: z.int().describe("How many the release has had"),
  seed: z.string(),
  population: z.int(),
  sample_size: z.int(),
  checked: z.int(),
  sound: z.int(),
  finished: z.boolean(),
  precision: interval
    .extend({ value: z.number() })
    .nullable()
    .describe("The sound share of what has been checked, with its 95% Wilson interval"),
  sound_in_release: interval.nullable().describe("A count of instances, at 95%. Null until it is finished"),
  drawn_by: z.string(),
  created_at: z.string(),
});
export type AuditSummary = z.infer<typeof auditSummary>;

export const auditView = auditSummary.extend({
  sample: z.array(
    z.object({
      instance_id: z.string(),
      verification_id: z.int(),
      title: z.string(),
      sound: z.boolean().nullable(),
      verdicts: z.array(
        z.object({ id: z.int(), auditor: z.string(), sound: z.boolean(), note: z.string(), created_at: z.string() }),
      ),
    }),
  ),
  other_draws: z.array(auditSummary),
});
export type AuditView = z.infer<typeof auditView>;
