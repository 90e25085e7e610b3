import { once } from "node:events";
import { request } from "node:http";
import { sql } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { renderMetrics } from "../../server/main/system/metrics";
import { enqueue } from "../../server/platform/jobs/queue";
import { bearer, clientOf } from "../support/accounts";
import { type Server, startServer } from "../support/server";
import { eventually, Installation } from "./installation";
import { member } from "./team";

const METRICS_TOKEN = "m".repeat(32);
const RATE_LIMIT = 40;
const app = new Installation({
  BUGSMITH_LOG_LEVEL: "debug",
  BUGSMITH_METRICS_TOKEN: METRICS_TOKEN,
  BUGSMITH_RATE_LIMIT: String(RATE_LIMIT),
  BUGSMITH_TRUSTED_PROXIES: "127.0.0.1",
});
const { context } = app.open();
const [admin, curator, eager] = [member(context, "admin"), member(context, "curator"), member(context, "submitter")];
const lines: string[] = [];
const server = await startServer({ ...app, onLog: (line) => lines.push(line) });
const records = () => lines.map((line) => JSON.parse(line));
const from = (address: string) => ({ "x-forwarded-for": address });

/** A request that the server has begun on, whose body is still to come. */
async function beginSignIn({ url }: Server) {
  const headers = { "content-type": "application/json", "content-length": "2", expect: "100-continue" };
  const begun = request(`${url}/api/v1/sign-in`, { method: "POST", headers }).on("error", () => {});
  await once(begun, "continue");
  return begun;
}

test("the log names requests, and holds no token, link or query", async () => {
  const { body } = await clientOf(server, admin.token)("POST /invitations", { email: "a@b.test", role: "curator" });
  const secret = new URL(body.link).hash.slice(1);
  await clientOf(server)("POST /invitations/look-up", { secret });
  await fetch(`${server.url}/invitation%23${secret}`);
  await fetch(`${server.url}/invitation/${secret}?query=${secret}`);
  await clientOf(server, admin.session)(`/jobs/7?query=${secret}`);

  const job = { level: "info", method: "GET", route: "/api/v1/jobs/{id}", status: 404, account: admin.email };
  await eventually(() => expect(records()).toContainEqual(expect.objectContaining(job)));
  for (const text of [secret, admin.token.authorization?.slice(7), admin.session.cookie.split("=")[1]])
    expect(lines.join("\n")).not.toContain(text);
});

describe("metrics", () => {
  test("their token opens them and nothing else, and requests are counted by template", async () => {
    const scraper = clientOf(server, bearer(METRICS_TOKEN));
    expect((await scraper("/settings")).status).toBe(401);
    expect((await clientOf(server, bearer(`${METRICS_TOKEN}m`))("/metrics")).status).toBe(401);
    for (const name of ["zz-one", "zz-two"]) {
      await clientOf(server)(`/releases/${name}`);
      await fetch(`${server.url}/${name}`);
    }
    const { body, headers } = await scraper("/metrics");
    expect(headers.get("content-type")).toMatch(/^text\/plain; ?version=0\.0\.4/);
    expect(body).toContain(
      'bugsmith_http_requests_total{method="GET",route="/api/v1/releases/{name}",status="404"} 2\n',
    );
    expect(body).toMatch(/^bugsmith_disk_free_bytes [1-9].*^process_resident_memory_bytes [1-9]/ms);
    expect(body).not.toContain("zz-");
  });

  test("jobs are counted right as they are added and end", async () => {
    const { context } = new Installation().open();
    const add = (subject: string) => enqueue(context, { kind: "judge", subject, batch: "b", title: "t", priority: 1 });
    const counts = async () => (await renderMetrics(context)).match(/^bugsmith_jobs\{.*\} [^0].*/gm);
    for (const subject of "abc") add(subject);
    expect(await counts()).toEqual(['bugsmith_jobs{kind="judge",state="queued"} 3']);

    context.db.run(sql`update jobs set state = 'done' where subject <> 'c'`);
    context.db.run(sql`update jobs set created_at = ${new Date(Date.now() - 3_600_000).toISOString()}`);
    add("d");
    expect(await counts()).toEqual([
      'bugsmith_jobs{kind="judge",state="queued"} 2',
      'bugsmith_jobs{kind="judge",state="done"} 2',
    ]);
    expect(await renderMetrics(context)).toMatch(/^bugsmith_oldest_queued_job_age_seconds 36\d\d\b/m);
  });
});

describe("the rate limit", () => {
  const exhaust = async (headers: Record<string, string>) => {
    const answers = await Promise.all(Array.from({ length: RATE_LIMIT + 1 }, () => clientOf(server, headers)("/me")));
    return answers.filter(({ status }) => status !== 200);
  };

  test("holds an address on the API and the pages, but not its accounts, its neighbours or the health check", async () => {
    const address = from("2001:db8::1");
    const refused = await exhaust(address);
    expect(refused).toMatchObject([{ status: 429, body: { code: "TOO_MANY_REQUESTS" } }]);
    expect(Number(refused[0]?.headers.get("retry-after"))).toBeGreaterThan(0);

    const statusOf = async (path: string, headers = {}) => (await fetch(server.url + path, { headers })).status;
    expect(await statusOf("/leaderboard", from("2001:db8::2"))).toBe(429);
    expect(await statusOf("/api/worker/beat", { ...address, ...bearer("a guess") })).toBe(429);
    expect(await statusOf("/api/health", address)).toBe(200);
    expect(await statusOf("/api/v1/metrics", { ...address, ...bearer(METRICS_TOKEN) })).toBe(200);
    expect(await statusOf("/api/v1/me", { ...address, ...curator.token })).toBe(200);
    expect(await statusOf("/api/v1/me", from("2001:db8:0:1::1"))).toBe(200);
  });

  test("follows an account to another address and credential", async () => {
    expect(await exhaust(eager.token)).toHaveLength(1);
    expect((await clientOf(server, { ...eager.session, ...from("192.0.2.1") })("/me")).status).toBe(429);
  });
});

test("a body that is nested too deep is refused, however it is sent", async () => {
  const deep = "[".repeat(201) + "]".repeat(201);
  const formOf = (name: string, value: string) => {
    const form = new FormData();
    form.set(name, value);
    return form;
  };
  for (const [path, body] of [
    ["v1/releases", new Blob([deep], { type: "application/json" })],
    ["rpc/releases/publish", new Blob([deep])],
    ["rpc/releases/publish", formOf("data", deep)],
    ["v1/releases", formOf(`name${"[9999]".repeat(5)}`, "v1")],
    ["v1/releases", new URLSearchParams({ [`name${"[9999]".repeat(5)}`]: "v1" })],
  ] as const) {
    const response = await fetch(`${server.url}/api/${path}`, { method: "POST", headers: curator.token, body });
    expect([response.status, await response.text()]).toEqual([400, expect.stringContaining("levels deep")]);
  }
});

describe("a stop", () => {
  test("takes no new connection, answers the request under way, and logs its end", async () => {
    await eventually(() => expect(lines.join()).toContain("The worker started"));
    const begun = await beginSignIn(server);
    const stopped = server.stop();
    await eventually(() => expect(fetch(`${server.url}/api/health`)).rejects.toThrow());

    const [answer] = await once(begun.end("{}"), "response");
    expect([answer.resume().statusCode, answer.headers.connection]).toEqual([400, "close"]);
    expect(await stopped).toBe(0);
    await eventually(() => expect(records().at(-1).msg).toBe("The server stopped"));
    expect(records().map(({ msg }) => msg)).toContain("The worker stopped");
    expect(records().filter(({ level }) => level === "error" || level === "warn")).toEqual([]);
  });

  test("ends at once at a second signal", async () => {
    const second = await startServer({ onLog() {} });
    await beginSignIn(second);
    const again = setInterval(() => void second.stop("SIGINT"), 100);
    expect(await second.stop("SIGINT").finally(() => clearInterval(again))).toBe(130);
  });
});
