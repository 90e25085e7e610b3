import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { Client, createEtagCache } from "../../server/collect/github/client";
import { connect, RateLimits } from "../../server/collect/github/connection";
import { GitHub } from "../../server/collect/github/github";
import { issueSchema, searchSchema } from "../../server/collect/github/schemas";
import { removeTemporaryFolders, temporaryFolder } from "../support/cli";
import { startGitHub } from "../support/github";
import { corpusFiles } from "./corpus";

afterAll(removeTemporaryFolders);

const limits = corpusFiles("github/limits");
const quiet = { signal: new AbortController().signal, log: () => {} };

async function start() {
  const github = await startGitHub();
  onTestFinished(() => github.close());
  const adapter = new GitHub({ apiUrl: github.url, token: () => null, cacheFolder: temporaryFolder() });
  return {
    github,
    adapter,
    client: new Client(connect(github.url, null, new RateLimits(false)), createEtagCache(temporaryFolder()), quiet),
  };
}

/** Queues a recording's answers in order, with its addresses turned to the stand-in's. */
function replay(github, name) {
  const text = readFileSync(join(process.env.BUGSMITH_CORPUS, "github", name), "utf8");
  const calls = JSON.parse(text.replaceAll("https://api.github.com/", `${github.url}/`)).filter(
    ({ method }) => method === "get",
  );
  for (const { path, status, response, headers } of calls) {
    const { "content-length": _, ...kept } = headers;
    github.fail(path.split("?")[0], { status, headers: kept, body: response });
  }
  return calls;
}

/** The recordings hold templates for times. */
function filled(value) {
  if (!value.startsWith("{{")) return value;
  const time = Date.now() + Number(/offset='(\d+) seconds'/.exec(value)?.[1] ?? 0) * 1000;
  return value.includes("'unix'") ? String(Math.floor(time / 1000)) : new Date(time).toUTCString();
}

it.each(limits)("waits as $name asks", async ({ name, text }) => {
  const { github, adapter } = await start();
  const { status, body, headers } = JSON.parse(text).response;
  const timed = Object.fromEntries(Object.entries(headers).map(([header, value]) => [header, filled(String(value))]));
  github.fail("/repos", { status, headers: timed, body: JSON.parse(body) });
  const stop = new AbortController();
  const line = await adapter
    .getRepository("a/b", { signal: stop.signal, log: (logged) => stop.abort(logged) })
    .catch(String);

  const stated = Number(/\d+/.exec(headers["Retry-After"] ?? "")?.[0] ?? (name === "rate-wait.json" ? 3 : 60));
  expect([stated - 1, stated]).toContain(Number(/Waiting (\d+) s/.exec(line)[1]));
  expect(line.includes("secondary")).toBe(name !== "rate-wait.json");
});

it("follows a rename", async () => {
  const { github, adapter } = await start();
  replay(github, "rename-repository.json");
  expect(await adapter.getRepository("octokit-fixture-org/rename-repository", quiet)).toMatchObject({
    github_id: 1000,
    name: "octokit-fixture-org/rename-repository-newname",
    description: "",
    licence: null,
  });
});

it("follows Link headers to the last page", async () => {
  const { github, client } = await start();
  const calls = replay(github, "paginate-issues.json");
  const issues = await client.list("/repos/octokit-fixture-org/paginate-issues/issues", z.array(issueSchema), 10);
  expect(issues.map(({ number }) => number)).toEqual([13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1]);
  expect(github.requests.slice(1).map(({ path }) => path)).toEqual(calls.slice(1).map(({ path }) => path));
});

it("reads a search for issues", async () => {
  const { github, client } = await start();
  const [{ path }] = replay(github, "search-issues.json");
  expect(await client.get(path, searchSchema(issueSchema), { resource: "search" })).toMatchObject({
    total_count: 2,
    items: [{ number: 2 }, { number: 1 }],
  });
});
