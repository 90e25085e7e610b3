import { z } from "zod";

export const reportedIssueSchema = z.object({
  number: z.int().nullable(),
  url: z.string().nullable(),
  title: z.string().nullable().describe("Null where only its number is known"),
  body: z.string(),
  labels: z.array(z.string()),
  closed_at: z.string().nullable(),
});
export type ReportedIssue = z.infer<typeof reportedIssueSchema>;

export const mergeMethodSchema = z.enum(["merge", "squash", "rebase"]);
export type MergeMethod = z.infer<typeof mergeMethodSchema>;

export const fixFactsSchema = z.object({
  pull: z.int().nullable(),
  title: z.string().nullable(),
  url: z.string().nullable(),
  commit: z.string().nullable().describe("The commit of the main line at which the whole fix is in"),
  base_commit: z.string().nullable().describe("The buggy commit"),
  merge_method: mergeMethodSchema.nullable(),
  fixed_at: z.string().nullable(),
  paths: z.array(z.string()).describe("Every file that the fix changes, tests included"),
  notes: z.array(z.string()).describe("What a curator should know of the patch: repairs made, or parts left out"),
});

export interface Fix extends z.infer<typeof fixFactsSchema> {
  /** Source and tests together. Null where it is not at hand. */
  patch: string | null;
}

/** What GitHub or an imported file says of one bug. Nothing in it has been checked here. */
export interface Lead {
  /** `owner/name`. */
  repo: string;
  clone_url: string;
  /** An SPDX id. */
  licence: string | null;
  /** All that the one fix closed. Never empty: a pull request that closed no issue stands in for one. */
  issues: ReportedIssue[];
  /** Null where it isn't known which change fixed it. */
  fix: Fix | null;
  /** Pull requests that mention the issue, any or none of which may be its fix. */
  linked_pulls: number[];
  /** A test that came with it, apart from any in the patch. */
  test: { path: string; content: string } | null;
}

/** An issue or pull request of which only the number is known. */
export function leadByNumber(
  { name, url, clone_url }: { name: string; url: string; clone_url: string },
  number: number,
): Lead {
  const issue = { number, url: `${url}/issues/${number}`, title: null, body: "", labels: [], closed_at: null };
  return { repo: name, clone_url, licence: null, issues: [issue], fix: null, linked_pulls: [], test: null };
}
