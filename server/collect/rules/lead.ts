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

export const commitMessageSchema = z.object({ title: z.string(), body: z.string() });
export type CommitMessage = z.infer<typeof commitMessageSchema>;

const mergeMethodSchema = z.enum(["merge", "squash", "rebase"]);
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

/** What an issue and a fix start from, where only a part of them is known. */
export const UNKNOWN_ISSUE: ReportedIssue = {
  number: null,
  url: null,
  title: null,
  body: "",
  labels: [],
  closed_at: null,
};
export const UNKNOWN_FIX: Omit<Fix, "patch"> = {
  pull: null,
  title: null,
  url: null,
  commit: null,
  base_commit: null,
  merge_method: null,
  fixed_at: null,
  paths: [],
  notes: [],
};

/** What GitHub, a history or an imported file says of one bug. Nothing in it has been checked here. */
export interface Lead {
  /** `owner/name`. */
  repo: string;
  clone_url: string;
  /** An SPDX id. */
  licence: string | null;
  /** The fix's commit message, where it was mined. */
  message?: CommitMessage;
  /** All that the one fix closed. A pull request that closed no issue stands in for one. Only a mined fix may have none. */
  issues: ReportedIssue[];
  /** Null where it isn't known which change fixed it. */
  fix: Fix | null;
  /** Pull requests that mention the issue, any or none of which may be its fix. */
  linked_pulls: number[];
  /** A test that came with it, apart from any in the patch. */
  test: { path: string; content: string } | null;
}

/** A lead, or why there is none. `lead` then holds the issue alone, if there is such an issue. */
export type Traced = { lead: Lead; why_no_fix: null } | { lead: Lead | null; why_no_fix: string };

/** An issue or pull request of which only the number is known. */
export function leadByNumber(
  { name, url, clone_url }: { name: string; url: string; clone_url: string },
  number: number,
): Lead {
  const issue = { ...UNKNOWN_ISSUE, number, url: `${url}/issues/${number}` };
  return { repo: name, clone_url, licence: null, issues: [issue], fix: null, linked_pulls: [], test: null };
}

export const IMPORT_FORMATS = {
  agentbug_smith_issue: "AgentBug-Smith issue",
  agentbug_smith_crawl: "AgentBug-Smith crawl",
  agentbug_smith_list: "AgentBug-Smith issue list",
  live_harness_bench: "Live-Harness-Bench instance",
  agentissue_bench: "AgentIssue-Bench folder",
  swe_bench: "SWE-bench row",
  swe_bench_live: "SWE-bench-Live row",
  swe_factory: "SWE-Factory row",
} as const;
export type ImportFormat = keyof typeof IMPORT_FORMATS;
export const importFormatSchema = z.enum(Object.keys(IMPORT_FORMATS) as [ImportFormat, ...ImportFormat[]]);

/** What a file's makers say that they found. It is shown as theirs, and decides nothing here. */
export const claimsSchema = z.object({
  verdict: z.object({ is_agent_issue: z.boolean(), rationale: z.string() }).nullable(),
  reproduced: z.boolean().nullable().describe("Whether their run failed before the fix and passed after it"),
  FAIL_TO_PASS: z.array(z.string()),
  PASS_TO_PASS: z.array(z.string()),
  facts: z.record(z.string(), z.string()).describe("Short labelled facts, such as Outcome, Model and Cost"),
});
export type Claims = z.infer<typeof claimsSchema>;

/** One record of an imported file, with its keys redacted. */
export interface ImportedRecord {
  /** Its place, such as "crawl.json, line 40". */
  where: string;
  format: ImportFormat;
  lead: Lead;
  claims: Claims;
  /** Logs, Dockerfiles and scripts that came with it. They are shown, and never run. */
  files: { name: string; text: string }[];
}

export const rejectionSchema = z.object({ where: z.string(), reason: z.string() });
export type Rejection = z.infer<typeof rejectionSchema>;
