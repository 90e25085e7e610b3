import { z } from "zod";
import { needSchema, probeSchema } from "../../engine/task";
import { jobView } from "../../platform";
import { briefSchema, figuresSchema, hardeningSchema, labelSchema, readingSchema } from "../rules";

export const fairnessView = z.object({
  version: z.string(),
  FAIL_TO_PASS: z.array(z.string()),
  required: z.array(z.string()).describe("All that are required of the fix's own tests"),
  probe: probeSchema.extend({ job_id: z.int() }).nullable(),
  figures: figuresSchema.nullable(),
  unfair: z.array(z.object({ need: needSchema, tests: z.array(z.string()) })),
  blamed: z.array(z.string()).describe("Required tests that hardening has found to reject a right fix"),
  known: z.array(
    z.object({
      patch_blob: z.string(),
      label: labelSchema,
      brief: z.union([briefSchema, z.literal("submitted")]),
      note: z.string(),
      job_id: z.int().nullable(),
    }),
  ),
  hardening: hardeningSchema.extend({ job_id: z.int() }).nullable().describe("The newest, of any version"),
  statement_faults: z.array(z.string()).describe("What rules find in the statement"),
  reading: readingSchema.nullable().describe("What a model finds in it"),
  skeleton: z.string().describe("A statement to fill in"),
  has_model: z.boolean(),
  jobs: z.array(jobView).describe("Those that are under way, or could not run"),
  spent: z.object({ calls: z.int(), tokens: z.number(), cost_usd: z.number().nullable() }),
});
export type FairnessView = z.infer<typeof fairnessView>;

export const probeView = z.object({
  instance_id: z.string(),
  version: z.string(),
  FAIL_TO_PASS: z.array(z.string()),
  weak: z.array(
    z.object({
      path: z.string(),
      line: z.int(),
      change: z.string(),
      patch: z.string().describe("A whole fix, which passes"),
      ran_suite: z.boolean().describe("False where it has passed only the fix's own tests"),
    }),
  ),
  strict: z.array(
    z.object({ test: z.string(), needs: z.string(), kind: z.enum([...needSchema.shape.kind.options, "behaviour"]) }),
  ),
  figures: figuresSchema,
});
export type ProbeView = z.infer<typeof probeView>;
