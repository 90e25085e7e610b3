import { z } from "zod";

export const checkSchema = z.object({
  id: z.enum([
    "reproduces",
    "stable",
    "failure_matches",
    "guarded",
    "set_aside",
    "breaks_tests",
    "offline",
    "fix_absent",
    "leak",
    "new_names",
    "test_flags",
    "duplicate",
    "licence",
    "model_test",
    "model_dockerfile",
    "edited",
  ]),
  state: z.enum(["passed", "look", "failed", "not_checked"]),
  text: z.string(),
});
export type Check = z.infer<typeof checkSchema>;

export const duplicateSchema = z.object({
  instance_id: z.string(),
  title: z.string(),
  same_fix: z.boolean().describe("It has the same fix, by the rule that a release goes by"),
  patch: z.number().describe("The share of the two gold patches' changes that is in both, from 0 to 1"),
  statement: z.number().describe("The same for the statements"),
});
export type Duplicate = z.infer<typeof duplicateSchema>;

export const check = (id: Check["id"], state: Check["state"], text: string): Check => ({ id, state, text });
