import { z } from "zod";

/** A repository as GitHub describes it today. */
export const repositoryFactsSchema = z.object({
  github_id: z.int(),
  name: z.string().describe("owner/name, after any rename"),
  url: z.string(),
  clone_url: z.string(),
  default_branch: z.string(),
  description: z.string(),
  topics: z.array(z.string()),
  language: z.string().nullable(),
  stars: z.int(),
  is_fork: z.boolean(),
  is_archived: z.boolean(),
  licence: z.string().nullable().describe("An SPDX id, or Other for a licence that GitHub can't name"),
});
export type RepositoryFacts = z.infer<typeof repositoryFactsSchema>;
