import { createHash } from "node:crypto";
import { request } from "node:http";
import Sqlite from "better-sqlite3";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { bugsmith, temporaryFolder } from "../support/cli";
import { nodeBugRepository } from "../support/repositories";
import { type Server, startServer } from "../support/server";

let server: Server;
beforeAll(async () => {
  server = await startServer({ env: { BUGSMITH_SANDBOX: "local" } });
});
afterAll(async () => {
  expect(await server.stop()).toBe(0);
});

async function call(path: string, body?: unknown) {
  const isForm = body instanceof FormData;
  const init = {
    method: "POST",
    body: isForm ? body : JSON.stringify(body),
    headers: isForm ? {} : { "content-type": "application/json" },
  };
  const response = await fetch(`${server.url}/api/v1${path}`, body ? init : {});
  return { status: response.status, body: await response.json() };
}

const eventually = (path: string) =>
  expect.poll(async () => (await call(path)).body, { timeout: 120_000, interval: 250 });

/** fetch won't send a Host header of its caller's choosing. */
function statusWith(path: string, headers: Record<string, string>, method = "GET") {
  return new Promise((resolve, reject) => {
    request(server.url + path, { method, headers }, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end();
  });
}

describe("with no accounts", () => {
  test.each(["/", "/icon.svg", "/api/health", "/api/v1/instances"])(
    "%s refuses a foreign Host or Origin",
    async (path) => {
      const { port } = new URL(server.url);
      expect(await statusWith(path, { host: `localhost:${port}`, origin: `http://localhost:${port}` })).toBe(200);
      for (const host of ["example.test", `localhost.example.test:${port}`, `127.0.0.1.example.test:${port}`]) {
        expect(await statusWith(path, { host })).toBe(403);
      }
      for (const origin of ["http://example.test", "null", "http://127.0.0.1:1"]) {
        expect(await statusWith(path, { origin })).toBe(403);
      }
    },
  );

  test("a post from another site changes nothing", async () => {
    expect(await statusWith("/api/v1/starter", { origin: "http://example.test" }, "POST")).toBe(403);
    expect(await statusWith("/api/rpc/candidates/starter", {})).toBe(405);
    expect((await call("/candidates")).body).toEqual([]);
  });

  test("no other site may frame the pages", async () => {
    expect((await fetch(server.url)).headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
  });

  test.each(["0.0.0.0", "::", "example.test"])("serve refuses to bind to %s", async (host) => {
    const result = await bugsmith(["serve", "--host", host], { data: temporaryFolder() });
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining("loopback only") });
  });
});

test("a port that is taken is named, and the starter set is not queued", async () => {
  const data = temporaryFolder();
  const { port } = new URL(server.url);
  const result = await bugsmith(["serve", "--port", port], { data });
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(`Port ${port} is in use`) });
  expect((await bugsmith(["list", "candidates", "--json"], { data })).json).toEqual([]);
});

test("the worker ends with a server that is killed", async () => {
  const first = await startServer();
  const workerOf = async ({ url }: Server) => (await (await fetch(`${url}/api/health`)).json()).worker_running;
  await expect.poll(() => workerOf(first), { timeout: 60_000 }).toBe(true);
  await first.stop("SIGKILL");

  const database = new Sqlite(`${first.data}/bugsmith.db`);
  await expect.poll(() => database.prepare("select id from workers").all(), { timeout: 60_000 }).toEqual([]);
  database.close();
});

test("the OpenAPI document describes each operation, and each of its plain reads answers", async () => {
  const document = await (await fetch(`${server.url}/api/openapi.json`)).json();
  expect(document).toMatchObject({ openapi: expect.stringMatching(/^3\./), servers: [{ url: "/api/v1" }] });
  expect(document.paths["/submissions"].post.requestBody.content).toHaveProperty("multipart/form-data");

  const plainReads = Object.keys(document.paths).filter(
    (path) => document.paths[path].get && !document.paths[path].get.parameters?.some(({ required }) => required),
  );
  expect(plainReads).toContain("/instances");
  for (const path of plainReads)
    expect([path, (await fetch(`${server.url}/api/v1${path}`)).status]).toEqual([path, 200]);
});

test("an error has a status and a message that names its cause", async () => {
  const refusal = (status: number, text: string) => ({ status, body: { message: expect.stringContaining(text) } });
  expect(await call("/releases/v9")).toMatchObject(refusal(404, 'There is no release "v9"'));
  expect(await call("/blobs/..%2Fbugsmith.db")).toMatchObject(refusal(404, "There is no blob"));
  expect(await call("/nowhere")).toMatchObject(refusal(404, "/api/openapi.json"));
  expect(await call("/releases", { name: "../v1" })).toMatchObject(refusal(400, "name: must be"));
  expect(await call("/releases", { name: "v1" })).toMatchObject(refusal(409, "No instance is approved"));
  expect(
    await statusWith(
      "/api/v1/submissions",
      { "content-type": "application/json", "content-length": String(2 ** 30) },
      "POST",
    ),
  ).toBe(413);
});

test("the whole loop runs through the API alone", async () => {
  const bug = nodeBugRepository("harness");
  const id = "local__harness-7";
  const added = await call("/candidates", { source: { kind: "git", repo: bug.path, fix: bug.fix }, issue: bug.issue });
  expect(added.status).toBe(202);
  await eventually(`/candidates/${added.body.id}/result`).toMatchObject({ instance_id: id, state: "verified" });

  expect((await call(`/instances/${id}/reviews`, { decision: "reject" })).status).toBe(400);
  expect((await call(`/instances/${id}/reviews`, { decision: "approve", version: "an older one" })).status).toBe(409);
  expect((await call(`/instances/${id}/reviews`, { decision: "approve" })).body.state).toBe("approved");

  const release = (await call("/releases", { name: "2026.1" })).body;
  const exported = await fetch(`${server.url}/api/v1/releases/2026.1/export`);
  expect(exported.headers.get("content-disposition")).toBe('attachment; filename="live-harness-bench-2026.1.jsonl"');
  expect(
    createHash("sha256")
      .update(await exported.text())
      .digest("hex"),
  ).toBe(release.sha256);

  const form = new FormData();
  form.set("release", "2026.1");
  form.set("name", "mine");
  form.set("file", new File([JSON.stringify({ instance_id: id, model_patch: bug.rightPatch })], "predictions.jsonl"));
  const submission = (await call("/submissions", form)).body;
  await eventually(`/submissions/${submission.id}/report`).toMatchObject({ schema_version: 2, resolved_ids: [id] });
  await eventually("/boards/2026.1").toMatchObject({
    entries: [
      { name: "mine", resolved: 1, total: 1, rank_low: 1 },
      { control: "gold", resolved: 1 },
      { control: "empty", resolved: 0 },
    ],
  });
});
