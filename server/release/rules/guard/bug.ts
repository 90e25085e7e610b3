import { z } from "zod";
import { repoFromUrl } from "../../../engine/base";
import { repository, revision, type VersionContent } from "../../../engine/task";
import type { GuardCause } from "./result";

export const guardRequestSchema = z.object({
  repo: repository.describe("A folder or a git URL"),
  ref: revision.describe("A commit, tag or branch"),
  release: z.string().optional().describe("By default, the latest"),
  as: z
    .string()
    .refine((name) => repoFromUrl(name) !== null, "must be OWNER/NAME")
    .transform((name) => repoFromUrl(name) as string)
    .optional()
    .describe("Whose released bugs to look for. By default, the remote's or the folder's name says"),
  strict: z.union([z.boolean(), z.stringbool()]).default(false).describe("A test that no longer runs fails it too"),
});

export interface RunnableBug {
  content: VersionContent;
  required: { failToPass: readonly string[]; passToPass: readonly string[] };
  /** What its tests said when the bug was there. */
  failure: string | null;
  /** Null where only the repository's history has the buggy commit. */
  workspace_blob: string | null;
}

export interface SkippedBug {
  instance_id: string;
  title: string;
  cause: GuardCause;
  reason: string;
}

export type GuardedBug = RunnableBug | SkippedBug;
