import { z } from "zod";
import type { Lead } from "./lead";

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

export interface Rejection {
  where: string;
  reason: string;
}
