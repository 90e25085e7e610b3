import { z } from "zod";
import { jobView, pauseView } from "../../platform";
import {
  deciderSchema,
  discoveryRulesSchema,
  repositoryFactsSchema,
  repositoryStateSchema,
  sourceKindSchema,
} from "../rules/discovery";
import { claimsSchema, importFormatSchema, rejectionSchema } from "../rules/lead";

export const discoveryView = z.object({
  rules: discoveryRulesSchema,
  started_at: z.string().nullable().describe("Of the last run"),
  next_run_at: z.string().nullable(),
  has_token: z.boolean(),
  active_jobs: z.int(),
  paused: z.array(pauseView),
  failed: z.array(jobView),
  sources: z.array(
    z.object({
      id: z.int(),
      kind: sourceKindSchema,
      value: z.string(),
      read_at: z.string().nullable().describe("When it was last read to its end"),
      job: jobView.nullable(),
    }),
  ),
  archive: z
    .object({ events: z.int(), closings: z.int().describe("The events that closed an issue or merged a pull request") })
    .describe("What the sources' hours of GH Archive have held"),
  repositories: z.record(repositoryStateSchema, z.int()),
  candidates: z.int().describe("All that discovery has found"),
  incomplete: z.int().describe("Candidates whose text or fix the next run asks GitHub for"),
});
export type DiscoveryView = z.infer<typeof discoveryView>;

export const repositoryView = z.object({
  id: z.int(),
  name: z.string(),
  found_by: z.string(),
  facts: repositoryFactsSchema.nullable(),
  state: repositoryStateSchema,
  decided_by: deciderSchema.nullable(),
  reason: z.string().nullable(),
  call_id: z.int().nullable().describe("The model call behind the judge's decision"),
  scanned_at: z.string().nullable(),
  candidates: z.int(),
});
export type RepositoryView = z.infer<typeof repositoryView>;

export const repositoryListView = z.object({ items: z.array(repositoryView), total: z.int() });
export type RepositoryListView = z.infer<typeof repositoryListView>;

export const importView = z.object({
  imported: z.int(),
  unchanged: z.int(),
  rejected: z.array(rejectionSchema),
  new_candidates: z.int().describe("Fewer than imported where records share a fix, or add to a known candidate"),
  releases: z
    .array(z.object({ name: z.string(), where: z.string(), instances: z.int(), job_id: z.int().nullable() }))
    .describe("Bugsmith's own. Each appears when its job has fetched its code; with no job, it was here already"),
  no_source: z
    .array(z.object({ where: z.string(), candidate_id: z.string() }))
    .describe("Imported, but their patch changes only tests, docs or CI, so it can't be the fix"),
});
export type ImportView = z.infer<typeof importView>;

export const importedView = z.object({
  format: importFormatSchema,
  place: z.string(),
  claims: claimsSchema,
  files: z.array(z.object({ name: z.string(), blob: z.string() })),
  patch_blob: z.string().nullable(),
  created_at: z.string(),
});
export type ImportedView = z.infer<typeof importedView>;
