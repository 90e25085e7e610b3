import { z } from "zod";
import { plural } from "../../engine/base";
import { isTestPath } from "../../engine/languages";
import type { Setting } from "../../platform/rules";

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

export const discoveryRulesSchema = z.strictObject({
  min_stars: z.int().min(0).max(1_000_000),
  needs_tests: z.boolean(),
  allow_forks: z.boolean(),
  allow_archived: z.boolean(),
  issues_since: z.iso.date().nullable().describe("Issues that last changed before this day are passed over"),
  archive_keywords: z
    .array(z.string().trim().min(1).max(50))
    .max(50)
    .describe("An archived event counts only if it holds one. With none, every closed issue and merge counts"),
  every_hours: z.int().min(0).max(720).describe("0 runs discovery on demand only"),
});
export type DiscoveryRules = z.infer<typeof discoveryRulesSchema>;

const DEFAULT_RULES: DiscoveryRules = {
  min_stars: 50,
  needs_tests: true,
  allow_forks: false,
  allow_archived: false,
  issues_since: null,
  archive_keywords: ["agent", "llm", "mcp", "langchain", "openai", "anthropic"],
  every_hours: 24,
};

export const sourceKindSchema = z.enum(["search", "list", "archive"]);
export type SourceKind = z.infer<typeof sourceKindSchema>;

export const SUGGESTED_SEARCHES = ["topic:ai-agents", "topic:llm-agent", "topic:agent-framework"];

export const repositoryStateSchema = z.enum(["found", "awaiting_judge", "kept", "dropped"]);
export type RepositoryState = z.infer<typeof repositoryStateSchema>;

export const deciderSchema = z.enum(["rules", "judge", "curator"]);
export type Decider = z.infer<typeof deciderSchema>;

/** The first rule that a repository breaks, of those that need no look at its files. */
export function brokenRule(facts: RepositoryFacts, rules: DiscoveryRules): string | null {
  if (facts.is_fork && !rules.allow_forks) return "It is a fork.";
  if (facts.is_archived && !rules.allow_archived) return "It is archived.";
  if (facts.stars < rules.min_stars) return `It has ${plural(facts.stars, "star")}, and ${rules.min_stars} are needed.`;
  return null;
}

/** A Rust crate keeps its tests inside its source, and a list that was cut short may have lost them. */
export function mayHaveTests({ paths, whole }: { paths: readonly string[]; whole: boolean }): boolean {
  return !whole || paths.some((path) => isTestPath(path) || /(^|\/)Cargo\.toml$/.test(path));
}

/** Asks GitHub to leave out what the rules would drop anyway, unless the query has its own word on that. */
export function narrowedSearch(query: string, rules: DiscoveryRules): string {
  const stars = rules.min_stars > 0 && !/\bstars:/i.test(query) && `stars:>=${rules.min_stars}`;
  // Search leaves forks out unless it is told otherwise.
  const forks = rules.allow_forks && !/\bfork:/i.test(query) && "fork:true";
  return [query, stars, forks].filter(Boolean).join(" ");
}

export const isArchiveFile = (location: string): boolean => /\.(json\.gz|jsonl\.gz|jsonl?|gz)(\?.*)?$/i.test(location);

/** GH Archive writes the hour with no leading zero. */
export function archiveHourUrl(base: string, time: number): string {
  const hour = new Date(time);
  return `${base.replace(/\/+$/, "")}/${hour.toISOString().slice(0, 10)}-${hour.getUTCHours()}.json.gz`;
}

/** A closing is a closed issue or a merged pull request. */
export const describeEvents = ({ events, closings }: { events: number; closings: number }): string =>
  `${plural(closings, "closing")} among ${plural(events, "event")}`;

export const DISCOVERY_RULES: Setting<DiscoveryRules> = { name: "discovery_rules", initial: DEFAULT_RULES };

export const DISCOVERY_STARTED_AT: Setting<string | null> = { name: "discovery_started_at", initial: null };
