import { z } from "zod";
import { hashOf } from "../base/hash";
import { runRecordSchema } from "./test-results";
import type { VersionContent } from "./version";

/** A fix cut down to what its tests need, with every run that was made on the way. */
export const narrowingSchema = z.object({
  whole_patch_blob: z.string(),
  narrowed_patch_blob: z.string(),
  changes: z.int().describe("Runs of changed lines in the whole patch"),
  kept: z.int(),
  complete: z.boolean().describe("False where it stopped at its limit, so that more might be taken out"),
  trials: z.array(z.object({ changes: z.int(), passed: z.boolean(), run: runRecordSchema })),
});
export type Narrowing = z.infer<typeof narrowingSchema>;

/** The same for the versions that differ only in which of the two patches is gold. */
export function narrowingKey(content: VersionContent): string {
  return hashOf({ ...content, gold_patch_blob: null });
}
