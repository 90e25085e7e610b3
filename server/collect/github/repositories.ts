import { CouldNotRun, notPublic } from "../../engine/base";
import { isRepositoryName } from "../../platform/rules";
import type { RepositoryFacts } from "../rules/discovery";
import {
  NEW_SEARCH,
  queryAt,
  SEARCH_PAGE_SIZE,
  type SearchWalk,
  searchWalkSchema,
  stepSearch,
} from "../rules/github/search-slices";
import { secondsOf } from "../rules/github/time";
import type { Client } from "./client";
import { type Cursor, type Repository, readCursor, repositorySchema, searchSchema } from "./schemas";

export function pathOf(name: string): string {
  if (!isRepositoryName(name)) throw new CouldNotRun("bad_input", "Name a repository as owner/name.");
  return `/repos/${name}`;
}

export function factsOf(repository: Repository): RepositoryFacts {
  const licence = repository.license ? (repository.license.spdx_id ?? "NOASSERTION") : null;
  return {
    github_id: repository.id,
    name: repository.full_name,
    url: repository.html_url,
    clone_url: repository.clone_url,
    default_branch: repository.default_branch ?? "HEAD",
    description: repository.description ?? "",
    topics: repository.topics ?? [],
    language: repository.language ?? null,
    stars: repository.stargazers_count ?? 0,
    is_fork: repository.fork ?? false,
    is_archived: repository.archived ?? false,
    licence: licence === "NOASSERTION" ? "Other" : licence,
  };
}

export async function getRepository(client: Client, name: string): Promise<RepositoryFacts | null> {
  const repository = await client.get(pathOf(name), repositorySchema, { cached: true });
  if (repository && !client.mayRead(repository)) throw notPublic(repository.full_name);
  return repository && factsOf(repository);
}

export type SearchResults = { repositories: RepositoryFacts[]; next: Cursor | null };

const resultsSchema = searchSchema(repositorySchema);
const TRIES = 3;

/** A search that times out gives what it has found so far, and may find the rest when it is asked again. */
async function readPage(
  client: Client,
  query: string,
  walk: SearchWalk,
): Promise<{ total: number; hasNext: boolean; found: Repository[] }> {
  const q = encodeURIComponent(queryAt(query, walk));
  const order = /(^|\s)sort:/i.test(query) ? "" : "&sort=stars";
  const address = `/search/repositories?q=${q}${order}&per_page=${SEARCH_PAGE_SIZE}&page=${walk.page}`;
  const found = new Map<number, Repository>();
  let total = 0;
  let hasNext = false;
  for (let tries = 1; tries <= TRIES; tries++) {
    const page = await client.page(address, resultsSchema, { cached: true, resource: "search" });
    if (!page) throw new CouldNotRun("refused", "The server has no search at this address. Check the API's address.");
    for (const item of page.value.items) if (item) found.set(item.id, item);
    total = Math.max(total, page.value.total_count);
    hasNext ||= page.next !== null;
    if (!page.value.incomplete_results) break;
    if (tries === TRIES) client.log("GitHub's search kept timing out, so some repositories may be missing.");
  }
  return { total, hasNext, found: [...found.values()] };
}

export async function searchRepositories(client: Client, query: string, cursor: Cursor | null): Promise<SearchResults> {
  const walk = readCursor(cursor, searchWalkSchema) ?? NEW_SEARCH;
  const { found, ...page } = await readPage(client, query, walk);
  const items = found.map(({ id, created_at }) => ({ id, createdAt: created_at ? secondsOf(created_at) : null }));
  const { take, next, isCutShort } = stepSearch(query, walk, { ...page, items }, Date.now() / 1000);
  if (isCutShort)
    client.log("The search can't be split further by date, so results past the first 1,000 are left out.");
  const taken = found.filter((each) => take.includes(each.id) && client.mayRead(each));
  return { repositories: taken.map(factsOf), next: next && JSON.stringify(next) };
}
