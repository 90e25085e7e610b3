import type { GitHub } from "../ports/github";
import { type Client, createClient } from "./client";
import { listClosedIssues } from "./closed-issues";
import { connect } from "./connection";
import { createEtagCache } from "./etag-cache";
import { openProject } from "./project";
import { type Caller, createRateLimits } from "./rate-limits";
import { getRepository, listFiles, readFile } from "./repositories";
import { rateLimitSchema } from "./schemas";
import { searchRepositories } from "./search";
import { trace } from "./trace";

/** Make one for each process: it keeps the line of requests, and remembers rate limits. */
export function createGitHub({
  apiUrl,
  token,
  cacheFolder,
}: {
  apiUrl: string;
  token: string | null;
  cacheFolder: string;
}): GitHub {
  const limits = createRateLimits(Boolean(token));
  const send = connect(apiUrl, token, limits);
  const cache = createEtagCache(cacheFolder);
  const clientOf = (caller: Caller): Client => createClient(send, cache, caller);

  return {
    getRepository: (name, caller) => getRepository(clientOf(caller), name),
    listFiles: (repository, caller) => listFiles(clientOf(caller), repository),
    readFile: (file, caller) => readFile(clientOf(caller), file),
    searchRepositories: (query, cursor, caller) => searchRepositories(clientOf(caller), query, cursor),
    listClosedIssues: (repository, from, caller) => listClosedIssues(clientOf(caller), repository, from),
    trace: async (repository, number, caller) => trace(openProject(clientOf(caller), repository, token), number, null),
    tracePair: async (repository, issue, pull, caller) =>
      trace(openProject(clientOf(caller), repository, token), issue, pull),

    forgetLimits: limits.forget,

    async checkAccess(caller) {
      // GitHub Enterprise Server answers 404 where limits are off.
      const found = await clientOf(caller).get("/rate_limit", rateLimitSchema, { resource: "free" });
      return found?.resources.core ?? { remaining: null, limit: null };
    },
  };
}
