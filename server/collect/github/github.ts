import { CouldNotRun, LIMITS, megabytes } from "../../engine/base";
import type { RepositoryFacts, Traced } from "../rules";
import { Client, createEtagCache } from "./client";
import { type ClosedIssues, listClosedIssues, type WalkStart } from "./closed-issues";
import type { Send } from "./connection";
import { type Caller, connect, RateLimits } from "./connection";
import { Project } from "./find-fix";
import { getRepository, pathOf, type SearchResults, searchRepositories } from "./repositories";
import { type Cursor, contentSchema, rateLimitSchema, treeSchema } from "./schemas";
import { trace } from "./trace";

const EMPTY_REPOSITORY = 409;

function encodePath(path: string): string {
  const parts = path.split("/").filter(Boolean);
  if (parts.includes("..")) throw new CouldNotRun("bad_input", "Give a path inside the repository, with no `..`.");
  return parts.map(encodeURIComponent).join("/");
}

/**
 * Make one for each process: it keeps the line of requests, and remembers rate limits. Any method throws `Paused` for
 * a rate limit that is too long to wait out, and `CouldNotRun` for other trouble.
 */
export class GitHub {
  private line?: { token: string | null; limits: RateLimits; send: Send };
  private readonly cache: ReturnType<typeof createEtagCache>;

  constructor(private readonly settings: { apiUrl: string; token(): string | null; cacheFolder: string }) {
    this.cache = createEtagCache(settings.cacheFolder);
  }

  /** An admin may connect another token at any time, and it has limits of its own. */
  private clientOf(caller: Caller): Client {
    const token = this.settings.token();
    if (this.line?.token !== token) {
      const limits = new RateLimits(Boolean(token));
      this.line = { token, limits, send: connect(this.settings.apiUrl, token, limits) };
    }
    return new Client(this.line.send, this.cache, caller);
  }

  /** Has the next request sent, whatever limit was met before. */
  forgetLimits(): void {
    this.line?.limits.forget();
  }

  /** Follows renames. Null where it is gone, private or blocked. */
  getRepository(name: string, caller: Caller): Promise<RepositoryFacts | null> {
    return getRepository(this.clientOf(caller), name);
  }

  /** The default branch's files. `whole` is false where GitHub cut the list short. */
  async listFiles(repository: RepositoryFacts, caller: Caller): Promise<{ paths: string[]; whole: boolean }> {
    const address = `${pathOf(repository.name)}/git/trees/${encodePath(repository.default_branch)}?recursive=1`;
    const found = await this.clientOf(caller).get(address, treeSchema, { cached: true, absent: [EMPTY_REPOSITORY] });
    const files = (found?.tree ?? []).filter(({ type }) => type === "blob");
    return { paths: files.map(({ path }) => path), whole: !found?.truncated };
  }

  /** A file's text, or with no path the README. Null where there is none. */
  async readFile(
    { repo, path, ref }: { repo: string; path?: string; ref?: string },
    caller: Caller,
  ): Promise<string | null> {
    const client = this.clientOf(caller);
    const query = ref ? `?ref=${encodeURIComponent(ref)}` : "";
    const address = `${pathOf(repo)}/${path ? `contents/${encodePath(path)}` : "readme"}${query}`;
    const file = await client.get(address, contentSchema, { cached: true });
    if (!file || Array.isArray(file) || typeof file.content !== "string") return null;
    if (file.encoding === "base64") return Buffer.from(file.content, "base64").toString();

    // Over a megabyte, the content only comes raw.
    const raw = await client.bytes(address, "application/vnd.github.raw+json");
    if (raw === "over_limit")
      throw new CouldNotRun("bad_input", `That file of ${repo} is over ${megabytes(LIMITS.patchBytes)}.`);
    return raw?.toString() ?? null;
  }

  /** One page of a search that goes on past GitHub's cap of 1,000 results. `next` is null at its end. */
  searchRepositories(query: string, cursor: Cursor | null, caller: Caller): Promise<SearchResults> {
    return searchRepositories(this.clientOf(caller), query, cursor);
  }

  /** The next that changed after the cursor, or with none after `since`, except those closed as not planned. */
  listClosedIssues(repository: RepositoryFacts, from: WalkStart, caller: Caller): Promise<ClosedIssues> {
    return listClosedIssues(this.clientOf(caller), repository, from);
  }

  /**
   * From an issue to the merged pull request that fixed it, or from a pull request to the issues that it closed.
   * `pull` is given where someone else says which pull request fixed the issue.
   */
  async trace(repository: RepositoryFacts, number: number, caller: Caller, pull?: number | null): Promise<Traced> {
    return trace(new Project(this.clientOf(caller), repository, this.settings.token()), number, pull ?? null);
  }

  /** The requests left this hour, or null where the server sets no limit. */
  async checkAccess(caller: Caller): Promise<{ remaining: number | null; limit: number | null }> {
    // GitHub Enterprise Server answers 404 where limits are off.
    const found = await this.clientOf(caller).get("/rate_limit", rateLimitSchema, { resource: "free" });
    return found?.resources.core ?? { remaining: null, limit: null };
  }
}
