import { z } from "zod";
import { buildRecordSchema, findingSchema, runRecordSchema, storedSuiteSchema } from "../../engine/task";

export const verificationView = findingSchema.extend({
  id: z.int(),
  job_id: z.int(),
  FAIL_TO_PASS: z.array(z.string()),
  PASS_TO_PASS: z.array(z.string()),
  flaky: z.array(z.string()),
  suite: storedSuiteSchema.nullable().describe("The rest of PASS_TO_PASS. Null until it is worked out"),
  dockerfile_built: z.boolean(),
  build: buildRecordSchema,
  runs: z.object({ before: z.array(runRecordSchema), after: z.array(runRecordSchema) }),
  created_at: z.string(),
});

export type VerificationView = z.infer<typeof verificationView>;
