import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createEtagCache } from "../../server/collect/github/client";
import { Paused } from "../../server/engine/base/errors";
import { temporaryFolder } from "../support/cli";
import { startGitHub } from "../support/github";
import { setUpGitHub, TOKEN } from "./github-setup";

const NAME = "acme/agent";

describe("repositories", () => {
  it("reads files and trees with no token, under a path", async () => {
    const { github, repo, facts, connect, caller } = await setUpGitHub({ apiPath: "/api/v3", treeEntries: 4 });
    const adapter = connect(null);
    const read = (path, ref) => adapter.readFile({ repo: NAME, path, ref }, caller);
    expect(await adapter.listFiles(facts, caller)).toEqual({ paths: ["README.md", "src/a.js"], whole: true });
    const big = "x".repeat(2 ** 20 + 1);
    const first = repo.push({ "ü #?.md": "old", big });
    repo.push({ "ü #?.md": "new" });
    expect([await read(), await read("ü #?.md"), await read("ü #?.md", first)]).toEqual(["# Agent ☃\n", "new", "old"]);
    expect([await read("src"), await read("none"), (await read("big")) === big]).toEqual([null, null, true]);
    expect((await adapter.listFiles(facts, caller)).whole).toBe(false);
    expect(github.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
    await expect(read("../../../user")).rejects.toMatchObject({ why: "bad_input" });
  });

  it("copes with empty, missing and blocked ones", async () => {
    const { github, adapter, caller } = await setUpGitHub();
    github.addRepository({ name: "acme/empty", licence: "NOASSERTION" });
    const empty = await adapter.getRepository("acme/empty", caller);
    expect(empty.licence).toBe("Other");
    expect(await adapter.listFiles(empty, caller)).toEqual({ paths: [], whole: true });
    expect(await adapter.getRepository("acme/none", caller)).toBeNull();
    github.fail(NAME, { status: 403, body: { message: "Repository access blocked" } });
    expect(await adapter.getRepository(NAME, caller)).toBeNull();
  });
});

describe("the cache", () => {
  it("spares the limit on a later run, holds no token, and may be damaged", async () => {
    const { github, facts, connect, caller, cacheFolder } = await setUpGitHub();
    expect(await connect().getRepository(NAME, caller)).toEqual(facts);
    expect(await connect().checkAccess(caller)).toEqual({ limit: 5000, remaining: 4999 });
    const file = join(cacheFolder, readdirSync(cacheFolder)[0]);
    expect(readFileSync(file, "utf8")).not.toContain(TOKEN);
    writeFileSync(file, "{");
    expect(await connect().getRepository(NAME, caller)).toEqual(facts);
    expect(github.requestsTo(NAME).map(({ status }) => status)).toEqual([304, 200]);
  });

  it("stays within its size", async () => {
    const folder = temporaryFolder();
    const cache = createEtagCache(folder, 100_000);
    for (let index = 0; index < 40; index++)
      await cache.write(`/${index}`, { etag: "e", next: null, value: "x".repeat(9000) });
    expect(readdirSync(folder).length).toBeLessThan(12);
    expect([await cache.read("/0"), (await cache.read("/39")).etag]).toEqual([null, "e"]);
  });
});

describe("rate limits", () => {
  it("waits out a short one", async () => {
    const { github, facts, adapter, caller, lines } = await setUpGitHub();
    github.limit({ remaining: 0, resetIn: 0.5 });
    expect(await adapter.getRepository(NAME, caller)).toEqual(facts);
    expect(github.requests.map(({ status }) => status)).toEqual([403, 304]);
    expect(lines).toEqual([expect.stringContaining("Waiting")]);
  });

  it.each([0, 1])("pauses for a long one with %i left, and asks no more", async (remaining) => {
    const { github, adapter, caller } = await setUpGitHub();
    github.limit({ remaining, resetIn: 1800 });
    await adapter.readFile({ repo: NAME }, caller).catch(() => {});
    const error = await adapter.getRepository(NAME, caller).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Paused);
    expect(error.waitMs / 60_000).toBeCloseTo(30, 0);
    expect(github.requests).toHaveLength(1);
    expect((await adapter.searchRepositories("agent", null, caller)).repositories).toHaveLength(1);
    expect((await adapter.checkAccess(caller)).remaining).toBe(0);
  });

  it("waits an hour at most, and asks again once it is told to forget", async () => {
    const { github, facts, adapter, caller } = await setUpGitHub();
    github.limit({ remaining: 0, resetIn: 31_536_000 });
    const error = await adapter.getRepository(NAME, caller).catch((thrown) => thrown);
    expect(error.waitMs / 60_000).toBeCloseTo(61, 0);
    github.limit({ remaining: 5000, resetIn: 3600 });
    adapter.forgetLimits();
    expect(await adapter.getRepository(NAME, caller)).toEqual(facts);
  });

  it("holds all requests for a secondary one", async () => {
    const { github, adapter, caller } = await setUpGitHub();
    github.fail(NAME, { retryAfter: 600 });
    await expect(adapter.getRepository(NAME, caller)).rejects.toBeInstanceOf(Paused);
    await expect(adapter.searchRepositories("agent", null, caller)).rejects.toBeInstanceOf(Paused);
    expect(github.requests).toHaveLength(1);
  });

  it("stops waiting when the caller aborts", async () => {
    const { github, adapter, caller, lines, stop } = await setUpGitHub();
    github.fail(NAME, "secondary");
    const asked = adapter.getRepository(NAME, caller);
    await vi.waitFor(() => expect(lines.join()).toContain("Waiting 60 s"));
    stop.abort(new Error("Cancelled"));
    await expect(asked).rejects.toThrow("Cancelled");
  });

  it("reports a server that has none", async () => {
    const { adapter, caller } = await setUpGitHub({ limits: false });
    expect(await adapter.checkAccess(caller)).toEqual({ remaining: null, limit: null });
  });
});

describe("trouble", () => {
  it("retries a few times", async () => {
    const { github, facts, adapter, caller } = await setUpGitHub();
    github.fail(NAME, "drop");
    github.fail(NAME, "error");
    expect(await adapter.getRepository(NAME, caller)).toEqual(facts);
    github.fail(NAME, "error", 99);
    await expect(adapter.getRepository(NAME, caller)).rejects.toMatchObject({ why: "network" });
    expect(github.requests).toHaveLength(7);
  });

  it("sends one request at a time, and goes on when one is aborted", async () => {
    const { github, adapter, caller, stop } = await setUpGitHub();
    const held = github.hold("/readme");
    const first = adapter.readFile({ repo: NAME }, caller);
    await held.reached;
    const second = adapter.checkAccess({ ...caller, signal: new AbortController().signal });
    await new Promise((resolve) => setTimeout(resolve, 50));
    expect(github.requests).toHaveLength(1);
    stop.abort(new Error("Cancelled"));
    await expect(first).rejects.toThrow("Cancelled");
    expect((await second).limit).toBe(5000);
  });

  it("times out a request that gets no answer", async () => {
    const { github, adapter, caller } = await setUpGitHub();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const held = github.hold("/readme");
    const asked = adapter.readFile({ repo: NAME }, caller);
    await held.reached;
    vi.advanceTimersByTime(60_000).useRealTimers();
    expect(await asked).toBe("# Agent ☃\n");
  });

  it.each(["ghp_wrong", "ghp_two\nlines"])("refuses the token %j without showing it", async (token) => {
    const { connect, caller } = await setUpGitHub();
    const error = await connect(token)
      .checkAccess(caller)
      .catch((thrown) => thrown);
    expect(error).toMatchObject({ why: "refused", message: expect.stringContaining("token") });
    expect(error.message).not.toContain("ghp_");
  });

  it("keeps the token from other servers and out of errors", async () => {
    const { github, adapter, caller } = await setUpGitHub();
    const other = await startGitHub();
    onTestFinished(() => other.close());
    github.fail(NAME, { status: 301, headers: { location: `${other.url}/repos/${NAME}` }, body: {} });
    await expect(adapter.getRepository(NAME, caller)).rejects.toMatchObject({ why: "refused" });
    expect(other.requests).toEqual([]);
    github.fail(NAME, { status: 403, body: { message: `No access for ${TOKEN}` } });
    await expect(adapter.getRepository(NAME, caller)).rejects.toThrow("No access for [token]");
  });

  it("says when the answer is not the API's", async () => {
    const { github, adapter, caller } = await setUpGitHub();
    github.fail(NAME, { status: 200, body: Buffer.from("<html>") });
    await expect(adapter.getRepository(NAME, caller)).rejects.toMatchObject({ why: "bad_reply" });
  });
});
