import { z } from "zod";
import { jsonIfAny } from "../../engine/base";
import { isRepositoryName } from "../../platform/rules";

// What is cached is parsed again when read, so those schemas must not transform.

const optional = <Schema extends z.ZodType>(schema: Schema) => schema.nullish().catch(null);
const text = optional(z.string());
const count = optional(z.int());
const time = z.string().refine((value) => !Number.isNaN(Date.parse(value)), "Not a time");
// These end up in git's arguments and in links.
const hash = z.string().regex(/^[\da-f]{40,64}$/);
const webUrl = z.string().regex(/^https?:\/\/\S+$/);

export const errorSchema = z.object({ message: text, errors: optional(z.array(z.object({ message: text }))) });

export const repositorySchema = z.object({
  id: z.int(),
  full_name: z.string().refine(isRepositoryName),
  html_url: webUrl,
  clone_url: webUrl,
  default_branch: text,
  description: text,
  topics: optional(z.array(z.string())),
  language: text,
  stargazers_count: count,
  private: optional(z.boolean()),
  fork: optional(z.boolean()),
  archived: optional(z.boolean()),
  license: optional(z.object({ spdx_id: text })),
  created_at: optional(time),
});
export type Repository = z.infer<typeof repositorySchema>;

export const searchSchema = <Item extends z.ZodType>(item: Item) =>
  z.object({ total_count: z.int(), incomplete_results: optional(z.boolean()), items: z.array(optional(item)) });

export const hitSchema = z.object({ number: z.int(), body: text });
export type Hit = z.infer<typeof hitSchema>;

export const treeSchema = z.object({
  tree: z.array(z.object({ path: z.string(), type: text })),
  truncated: optional(z.boolean()),
});

/** A folder comes as a list. */
export const contentSchema = z.union([z.object({ content: text, encoding: text }), z.array(z.object({}))]);

export const listedIssueSchema = z.object({
  number: z.int(),
  state: z.string(),
  state_reason: text,
  updated_at: time,
  pull_request: optional(z.object({ merged_at: optional(time) })),
});
export type ListedIssue = z.infer<typeof listedIssueSchema>;

const labels = optional(z.array(z.union([z.string(), z.object({ name: text })])));
const report = {
  number: z.int(),
  title: text,
  body: text,
  html_url: optional(webUrl),
  labels,
  closed_at: optional(time),
};

export const issueSchema = listedIssueSchema.omit({ updated_at: true }).extend({
  ...report,
  repository_url: text,
  repository: optional(z.object({ id: count })),
});
export type Issue = z.infer<typeof issueSchema>;

export const eventSchema = z.object({
  event: text,
  created_at: optional(time),
  commit_id: optional(hash),
  source: optional(z.object({ issue: optional(issueSchema) })),
});
export type IssueEvent = z.infer<typeof eventSchema>;

export const pullSchema = z.object({
  ...report,
  merged_at: optional(time),
  merge_commit_sha: optional(hash),
  commits: count,
  changed_files: count,
  base: optional(z.object({ ref: text, sha: optional(hash), repo: optional(z.object({ id: count })) })),
  head: optional(z.object({ sha: optional(hash) })),
});
export type Pull = z.infer<typeof pullSchema>;

const signature = optional(z.object({ date: optional(time) }));
const parents = z.array(z.object({ sha: hash }));
const commitText = z.object({ message: text, author: signature, committer: signature });
export const gitCommitSchema = commitText.extend({ sha: hash, parents });
export type GitCommit = z.infer<typeof gitCommitSchema>;
export const listedCommitSchema = z
  .object({ sha: hash, parents, commit: commitText })
  .transform(({ commit, ...rest }): GitCommit => ({ ...commit, ...rest }));

export const changedFileSchema = z.object({
  filename: z.string(),
  previous_filename: text,
  status: z.string(),
  changes: count,
  patch: text,
});
export type ChangedFile = z.infer<typeof changedFileSchema>;

export const rateLimitSchema = z.object({
  resources: z.object({ core: z.object({ limit: z.int(), remaining: z.int() }) }),
});

/** Where a walk stands. It is stored between jobs, and means something only to the walk. */
export type Cursor = string;

/** A cursor that can't be read starts its walk again, which repeats work but misses none. */
export function readCursor<Position>(cursor: Cursor | null, schema: z.ZodType<Position>): Position | null {
  return schema.safeParse(jsonIfAny(cursor)).data ?? null;
}
