import { z } from "zod";
import { suiteSchema, versionContentSchema } from "../../engine/task";
import type { Row } from "../../platform/rules";

export const PASSPORT_FORMAT = 1;
/** A row with a suite has this one, so that a Bugsmith which would grade it without the suite refuses it. */
export const FORMAT_WITH_SUITE = 2;

/** The `bugsmith` column, as JSON in a string: what another installation needs in order to take a row in. */
export const passportSchema = z.object({
  format: z.literal([PASSPORT_FORMAT, FORMAT_WITH_SUITE]),
  release: z.string(),
  sealed: z.boolean(),
  instances: z.int().positive(),
  digest: z.string().describe("Of the release's rows without this column, so that a changed one is noticed"),
  position: z.int().nonnegative(),
  content: versionContentSchema,
  required: z.object({ failToPass: z.array(z.string()).min(1).readonly(), passToPass: z.array(z.string()).readonly() }),
  suite: suiteSchema.optional().describe("The rest of PASS_TO_PASS"),
  platform: z.string().max(50).optional().describe("Where it was verified, such as linux/arm64"),
  failure: z.string().optional().describe("What its test says while the bug is there, by which `guard` knows it"),
});
export type Passport = z.infer<typeof passportSchema>;

export function passportOf({ bugsmith }: Row): Passport | null {
  return bugsmith ? JSON.parse(bugsmith) : null;
}
