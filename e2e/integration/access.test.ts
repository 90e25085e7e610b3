import { createORPCClient } from "@orpc/client";
import { RPCLink } from "@orpc/client/fetch";
import { type AnyProcedure, call } from "@orpc/server";
import { afterAll, describe, expect, test } from "vitest";
import { addSource } from "../../server/collect/discovery/sources";
import { startWebServer } from "../../server/main/cli/web-server";
import { router } from "../../server/main/router";
import { procedure } from "../../server/platform/http/base";
import { recognise } from "../../server/platform/http/visitor";
import type { Access } from "../../server/platform/rules/accounts";
import { queueStarterSet } from "../../server/reproduce/candidates/add";
import { clientOf } from "../support/accounts";
import { temporaryFolder } from "../support/cli";
import { pageFolders, proceduresOf } from "../support/crawl/addresses";
import { OPERATIONS, PAGES } from "./access-rules";
import { Installation } from "./installation";
import { member } from "./team";

// With no worker and no tools, nothing that the walk queues or checks can run.
const { context, ports } = new Installation({ PATH: temporaryFolder() }).open();
queueStarterSet(context);
addSource(context, { kind: "search", value: "topic:agents" });
member(context, "submitter", "spare");
const CALLERS = {
  public: { token: {}, session: {} },
  submitter: member(context, "submitter"),
  curator: member(context, "curator"),
  admin: member(context, "admin"),
};
const ORDER = Object.keys(CALLERS);
const server = await startWebServer(context, ports, { host: "127.0.0.1", port: 0 });
afterAll(() => server.close());

const NOTHING = "999999";
const isBelow = (caller: string, least: Access) => ORDER.indexOf(caller) < ORDER.indexOf(least);

const procedures = proceduresOf(router);

type Input = Record<string, unknown>;

async function overRest({ "~orpc": { route } }: AnyProcedure, input: Input, headers: Record<string, string>) {
  const rest = { ...input };
  const path = route.path.replace(/\{\+?(\w+)\}/g, (_whole: string, name: string) => {
    delete rest[name];
    return encodeURIComponent(String(input[name]));
  });
  const ask = clientOf(server, headers);
  if (route.method === "GET") return (await ask(`${path}?${new URLSearchParams(rest as never)}`)).status;
  const form = new FormData();
  for (const [name, value] of Object.entries(rest)) form.set(name, value as File);
  const hasFile = Object.values(rest).some((value) => value instanceof File);
  return (await ask(`${route.method} ${path}`, hasFile ? form : rest)).status;
}

async function overRpc(name: string, input: Input, headers: Record<string, string>) {
  let status = 0;
  const link = new RPCLink({
    url: `${server.url}/api/rpc`,
    headers,
    async fetch(request) {
      const response = await fetch(request);
      status = response.status;
      return response;
    },
  });
  // biome-ignore lint/suspicious/noExplicitAny: the walk knows operations only by name
  const operation = name.split(".").reduce((branch: any, part) => branch[part], createORPCClient(link));
  await operation(input).catch(() => {});
  return status;
}

const count = (query: string) => context.db.$client.prepare(query).pluck().get() as number;

describe("operations and downloads", () => {
  test("each has a rule, and is in the OpenAPI document", async () => {
    expect(procedures.map(([name]) => name).sort()).toEqual(Object.keys(OPERATIONS).sort());
    const { paths } = await (await fetch(`${server.url}/api/openapi.json`)).json();
    const described = Object.values<object>(paths).flatMap((methods) => Object.values(methods));
    expect(described.map(({ operationId }) => operationId).sort()).toEqual(Object.keys(OPERATIONS).sort());
  });

  test.each(procedures)("%s keeps to its rule, and audits what it changes", async (name, found) => {
    const rule = OPERATIONS[name];
    if (!rule) throw new Error(`${name} has no rule in access-rules.ts.`);
    const [least, given] = typeof rule === "string" ? [rule, {}] : rule;
    const { route, inputSchema } = found["~orpc"];
    const parameters = [...route.path.matchAll(/\{\+?(\w+)\}/g)].map(([, parameter]) => [parameter, NOTHING]);
    const input = { ...Object.fromEntries(parameters), ...given };
    // An input that is refused never reaches the service, whose rule would then go untested.
    expect((await inputSchema?.["~standard"].validate(input))?.issues, "Give its rule a valid input").toBeUndefined();

    for (const [caller, { token }] of Object.entries(CALLERS)) {
      await clientOf(server, token)("/me");
      for (const send of [() => overRest(found, input, token), () => overRpc(name, input, token)]) {
        const [writes, entries] = [count("select total_changes()"), count("select count(*) from audit_log")];
        const status = await send();
        const hasWritten = count("select total_changes()") > writes;
        if (isBelow(caller, least)) {
          expect({ caller, status, hasWritten }).toEqual({
            caller,
            status: caller === "public" ? 401 : 403,
            hasWritten: false,
          });
          continue;
        }
        expect([200, 201, 202, 400, 404, 409], `as ${caller}`).toContain(status);
        if (status < 300 && hasWritten)
          expect(count("select count(*) from audit_log"), "entries").toBeGreaterThan(entries);
      }
    }
  });

  test("one whose service has no rule is closed to all but admins, before it can touch the data", async () => {
    let touches = 0;
    const forgetful = procedure.meta({ postedBy: "public" }).handler(({ context: { services } }) => {
      services.db.$client.prepare("select 1").get();
      return ++touches;
    });
    const withoutData = procedure.route({ method: "GET" }).handler(() => "an answer");
    const callAs = (caller: keyof typeof CALLERS, called: AnyProcedure) =>
      call(called, undefined, { context: { ports, ...recognise(context, false, new Headers(CALLERS[caller].token)) } });

    for (const called of [forgetful, withoutData]) {
      await expect(callAs("public", called)).rejects.toMatchObject({ status: 401 });
      await expect(callAs("curator", called)).rejects.toMatchObject({ status: 403 });
    }
    expect(await callAs("admin", forgetful)).toBe(1);
  });

  test("a change from nobody is refused before its input is looked at, however large", async () => {
    expect((await clientOf(server)("POST /releases", { name: 1 })).status).toBe(401);
    expect((await clientOf(server)("POST /imports", { text: "x".repeat(100_000) })).status).toBe(401);
  });
});

describe("pages", () => {
  const folders = pageFolders();
  const open = (path: string, headers = {}) => fetch(server.url + path, { headers, redirect: "manual" });

  test("each has a rule", () => {
    expect(folders.toSorted()).toEqual(Object.keys(PAGES).sort());
  });

  test.each(folders)("%s keeps to its rule", async (folder) => {
    const least = PAGES[folder];
    if (!least) throw new Error(`${folder} has no rule in access-rules.ts.`);
    const path = folder.replace(/\[+.*?\]+/g, NOTHING);
    for (const [caller, { session }] of Object.entries(CALLERS)) {
      const response = await open(`${path}?tab=runs`, session);
      const text = await response.text();
      const answer = [caller, response.status, response.headers.get("location")];
      if (!isBelow(caller, least)) expect(answer).toEqual([caller, 200, null]);
      else if (path === "/") expect(answer).toEqual([caller, 303, caller === "public" ? "/leaderboard" : "/submit"]);
      else if (caller !== "public") expect(answer).toEqual([caller, 403, null]);
      else expect(answer).toEqual([caller, 303, `/sign-in?next=${encodeURIComponent(`${path}?tab=runs`)}`]);
      if (caller === "public") expect(text).not.toContain("@example.test");
    }
  });

  test.each(["/nowhere", "/%74eam", "/_next/image"])("%s is not found", async (path) => {
    expect((await open(path)).status).toBe(404);
  });

  test("each script has that request's own nonce, and the policy allows no other", async () => {
    const [first, second] = [await open("/sign-in"), await open("/sign-in")];
    const policy = first.headers.get("content-security-policy") ?? "";
    const nonce = /script-src 'nonce-(\S{24})' 'strict-dynamic';/.exec(policy)?.[1];
    expect(policy).toContain("default-src 'none'");
    expect(policy).toContain(`style-src 'self' 'nonce-${nonce}';`);
    expect(second.headers.get("content-security-policy")).not.toContain(nonce);
    const scripts = (await first.text()).match(/<script[^>]*>/g) ?? [];
    expect(scripts.length).toBeGreaterThan(2);
    expect(scripts.filter((script) => !script.includes(`nonce="${nonce}"`))).toEqual([]);
  });
});
