import { onTestFinished } from "vitest";
import { GitHub } from "../../server/collect/github/github";
import { temporaryFolder } from "../support/cli";
import { type GitHubOptions, startGitHub } from "../support/github";

export const TOKEN = "ghp_notARealToken";

/** A stand-in with one repository, and an adapter for it. The request log starts empty. */
export async function setUpGitHub(options: GitHubOptions = {}) {
  const github = await startGitHub({ token: TOKEN, ...options });
  onTestFinished(() => github.close());
  const cacheFolder = temporaryFolder();
  const connect = (token: string | null = TOKEN) => new GitHub({ apiUrl: github.url, token: () => token, cacheFolder });
  const adapter = connect();
  const lines: string[] = [];
  const stop = new AbortController();
  const caller = { signal: stop.signal, log: (line: string) => void lines.push(line) };
  const repo = github.addRepository({
    name: "acme/agent",
    readme: "# Agent ☃\n",
    files: { "src/a.js": "1\n2\n3\n4\n5\n" },
  });
  const facts = await adapter.getRepository(repo.name, caller);
  if (!facts) throw new Error("The stand-in's repository was not found.");
  github.requests.length = 0;
  const trace = (number: number) => adapter.trace(facts, number, caller);
  return { github, repo, facts, adapter, connect, caller, lines, stop, cacheFolder, trace };
}
