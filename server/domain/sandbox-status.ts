import { z } from "zod";
import { sandboxKindSchema } from "./test-results";

export const sandboxStatusSchema = z.object({
  kind: sandboxKindSchema,
  ready: z.boolean().describe("False when the engine that BUGSMITH_SANDBOX names doesn't work"),
  chosen_by_setting: z.boolean(),
  detail: z.string(),
});
export type SandboxStatus = z.infer<typeof sandboxStatusSchema>;
