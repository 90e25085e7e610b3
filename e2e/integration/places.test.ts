import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { readArchiveHour } from "../../server/collect/discovery/event-archive";
import { createApiHandler } from "../../server/main/handler";
import { listActiveJobs, listJobs } from "../../server/platform/jobs/read";
import { work } from "../../server/platform/workers/worker";
import { taskWith } from "../support/environments";
import { nodeBugRepository } from "../support/repositories";
import { Installation } from "./installation";
import { member } from "./team";

const ISSUE = "# A bug\n\nIt fails.";
const FOR_ADMINS = expect.stringContaining("only an admin");

function team() {
  const { context, ports } = new Installation().open();
  const handle = createApiHandler({ services: context, ports });
  const poster = (role: "curator" | "admin") => {
    const headers = { ...member(context, role).token, "content-type": "application/json" };
    return async (path: string, body: object = {}) => {
      const request = new Request(`http://localhost/api/v1${path}`, {
        method: "POST",
        headers,
        body: JSON.stringify(body),
      });
      const response = await handle(request);
      return { status: response.status, ...(await response.json()) };
    };
  };
  return { context, ports, curator: poster("curator"), admin: poster("admin") };
}

const bugAt = (repo: string) => ({ source: { kind: "git", repo, fix: "main" }, issue: ISSUE });

async function listening(host: string, answer: RequestListener) {
  const asked: string[] = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    answer(request, response);
  });
  await once(server.listen(0, host), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { url: `http://${host}:${port}`, port, asked };
}

const notFound: RequestListener = (_request, response) => response.writeHead(404).end();

// No worker runs in these, so nothing that they name is ever reached.
describe("a request that names a place", () => {
  const bug = nodeBugRepository("private");

  test.for([bug.path, `file://${bug.path}`, "http://127.0.0.1:9/a.git", "git@localhost:a/b.git"])(
    "is refused to a curator for %s, and queues nothing",
    async (repo) => {
      const { context, curator, admin } = team();
      const patched = { source: { kind: "patch", repo, base: "main", patch: "diff" }, issue: ISSUE };
      expect([
        await curator("/candidates", bugAt(repo)),
        await curator("/candidates", patched),
        await curator("/guards", { repo, ref: "main" }),
      ]).toMatchObject(Array(3).fill({ status: 403, message: FOR_ADMINS }));
      expect(listJobs(context)).toEqual([]);
      expect((await admin("/candidates", bugAt(repo))).status).toBe(202);
    },
  );

  test.for(["/var/log/events.json", "http://localhost:9/hours"])("is refused for the archive %s", async (value) => {
    const { curator, admin } = team();
    const source = { kind: "archive", value };
    expect(await curator("/discovery/sources", source)).toMatchObject({ status: 403, message: FOR_ADMINS });
    expect((await admin("/discovery/sources", source)).status).toBeLessThan(300);
  });

  test("is taken from a curator for a public address or the configured GitHub, and to retry an admin's", async () => {
    const { context, curator, admin } = team();
    for (const repo of ["https://code.example.org/a/b.git", `${context.config.github.apiUrl}/a/b.git`]) {
      expect((await curator("/candidates", bugAt(repo))).status).toBe(202);
    }
    const { id } = await admin("/candidates", bugAt(bug.path));
    expect((await curator(`/candidates/${id}/reproduce`)).status).toBe(202);
  });
});

describe("what only a curator has named", () => {
  /** Queues a bug and an archive on a name that resolves to loopback, as a public name may come to. */
  async function fetchedAfter(naming: string) {
    const { context, ports, admin } = team();
    const server = await listening("127.0.0.1", notFound);
    await admin("/candidates", bugAt(`http://localhost:${server.port}/a.git`));
    await admin("/discovery/sources", { kind: "archive", value: `http://localhost:${server.port}/hour.json.gz` });
    context.db.$client.exec(naming);
    const isFinished = () => listActiveJobs(context).length === 0;
    await work(context, ports, { id: "worker", signal: new AbortController().signal, isFinished });
    return { asked: server.asked, errors: listJobs(context).map(({ error }) => error) };
  }

  test("is not fetched if its name resolves to an address that is not public", async () => {
    expect(await fetchedAfter("update named_places set by_admin = 0")).toEqual({
      asked: [],
      errors: [FOR_ADMINS, FOR_ADMINS],
    });
    expect((await fetchedAfter("")).asked).toEqual(
      expect.arrayContaining(["/hour.json.gz", expect.stringMatching(/^\/a.git/)]),
    );
  });

  test("is marked so, until an admin names it too", async () => {
    const { context, curator, admin } = team();
    const marks = [];
    for (const post of [curator, admin, curator]) {
      await post("/candidates", bugAt("https://code.example.org/a/b.git"));
      marks.push(context.db.$client.prepare("select by_admin from named_places").pluck().all());
    }
    expect(marks).toEqual([[0], [1], [1]]);
  });

  test("can't redirect to an address that is not allowed", async () => {
    const { ports } = new Installation().open();
    const inner = await listening("127.0.0.2", notFound);
    const outer = await listening("127.0.0.1", ({ url }, response) => {
      const location = url.startsWith("/moved") ? "/hour.json.gz" : inner.url + url;
      response.writeHead(302, { location }).end();
    });
    const named = `http://localhost:${outer.port}`;
    const rule = (address: string) => address !== "127.0.0.2";
    const task = taskWith({ addressRuleFor: () => rule });

    await expect(readArchiveHour(`${named}/moved.json.gz`, [], task, rule)).rejects.toMatchObject({
      message: FOR_ADMINS,
    });
    await expect(ports.commits.withCommit(`${named}/a.git`, "main", task, async () => {})).rejects.toMatchObject({
      message: FOR_ADMINS,
    });
    expect(outer.asked.slice(0, 3)).toEqual(["/moved.json.gz", "/hour.json.gz", expect.stringMatching(/^\/a.git/)]);
    expect(inner.asked).toEqual([]);
  });
});
