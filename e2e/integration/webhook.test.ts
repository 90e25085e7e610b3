import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { LIMITS } from "../../server/engine/base/limits";
import { submitPredictions } from "../../server/grade/submissions/submit";
import { tryPatch } from "../../server/grade/submissions/try-patch";
import { accountWith, actingAs } from "../../server/platform/accounts/read";
import { atomically } from "../../server/platform/context";
import {
  announce,
  createWebhook,
  deliverNext,
  forgetOldDeliveries,
  getWebhook,
  noteWebhook,
  retryDelivery,
  sendTestEvent,
} from "../../server/platform/webhook/deliver";
import { recordCheck } from "../../server/release/health/record";
import { getInstance } from "../../server/review/instances/read";
import { reviewInstance } from "../../server/review/reviews/decide";
import { closedPort } from "../support/registry";
import { nodeBugRepository } from "../support/repositories";
import { eventually, Installation, LOCAL } from "./installation";
import { member } from "./team";

const SECRET = "s".repeat(32);
const DAY_MS = 86_400_000;
const { signal } = new AbortController();

let received: { headers: IncomingHttpHeaders; body: string }[] = [];
let answer: (response: ServerResponse) => unknown;
const receiver = createServer(async (request, response) => {
  received.push({ headers: request.headers, body: await text(request) });
  answer(response);
}).listen(0, "127.0.0.1");
await once(receiver, "listening");
const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/zz-private-path`;
const SETTINGS = { BUGSMITH_WEBHOOK_URL: url, BUGSMITH_WEBHOOK_SECRET: SECRET };

beforeEach(() => {
  received = [];
  answer = (response) => response.end();
});
afterAll(() => receiver.close().closeAllConnections());

function withOneEvent() {
  const { context } = new Installation(SETTINGS).open();
  announce(context, "release.published", () => ({ name: "v1" }));
  const deliverAt = (time: number, stop = signal) =>
    deliverNext(context, createWebhook(context.config.webhook), stop, () => time);
  return { context, deliverAt, delivery: () => getWebhook(context).deliveries[0] };
}

describe("a delivery", () => {
  test("waits longer after each failure, is given up, and can be sent again with its id", async () => {
    const { context, deliverAt, delivery } = withOneEvent();
    answer = (response) => response.writeHead(503).end();
    const times = [Date.now()];
    while (await deliverAt(times.at(-1) as number)) {
      const next = delivery()?.next_attempt_at;
      if (!next) break;
      expect(await deliverAt(Date.parse(next) - 1)).toBe(false);
      times.push(Date.parse(next));
    }
    const waits = times.slice(1).map((time, index) => (time - (times[index] as number)) / 1000);
    expect(waits).toEqual([5, 60, 300, 1800, 7200, 18_000, 43_200, 86_400, 86_400]);
    expect(delivery()).toMatchObject({
      state: "failed",
      failures: Array(10).fill({ error: "It answered with status 503." }),
    });

    answer = (response) => response.writeHead(204).end();
    retryDelivery(context, 1);
    await deliverAt(Date.now());
    expect(delivery()?.state).toBe("delivered");
    expect(new Set(received.map(({ headers, body }) => headers["webhook-id"] + body)).size).toBe(1);
    expect(JSON.stringify(getWebhook(context))).not.toMatch(/zz-private-path|sss/);

    forgetOldDeliveries(context, Date.now() + 29 * DAY_MS);
    expect(delivery()).toBeDefined();
    forgetOldDeliveries(context, Date.now() + 31 * DAY_MS);
    expect(delivery()).toBeUndefined();
  });

  test("that is cut short is held for a while, and then made again", async () => {
    const { deliverAt, delivery } = withOneEvent();
    const worker = new AbortController();
    answer = () => worker.abort();
    const now = Date.now();
    await expect(deliverAt(now, worker.signal)).rejects.toThrow();
    expect(await deliverAt(now + 1000)).toBe(false);
    answer = (response) => response.end();
    await deliverAt(now + 60_000);
    expect([received.length, delivery()]).toMatchObject([2, { state: "delivered", failures: [] }]);
  });

  test("follows no redirect, and waits for no silent or endless answer", async () => {
    const send = (to = url, seconds = 60) =>
      createWebhook({ url: to, secret: SECRET }, seconds).send({ id: "id", body: "{}" }, signal);
    answer = (response) => response.writeHead(307, { location: "/elsewhere" }).end();
    expect([await send(), received.length]).toEqual([expect.stringContaining("redirects are not followed"), 1]);
    answer = (response) => response.write("and so on");
    expect(await send()).toBeNull();
    answer = () => {};
    expect(await send(url, 0.05)).toBe("It gave no answer in 0.05 s.");
    expect(await send(`http://127.0.0.1:${await closedPort()}/`)).toBe("The connection failed (ECONNREFUSED).");
  });
});

test("an event is stored only with its transaction, and only where there is a webhook", () => {
  const app = new Installation();
  const [without, { context }] = [app.open().context, app.with(SETTINGS).open()];
  announce(without, "release.published", () => ({}));
  const undone = () => {
    announce(context, "release.published", () => ({}));
    throw new Error("Undone");
  };
  expect(() => atomically(context, undone)).toThrow("Undone");
  expect(getWebhook(context).deliveries).toEqual([]);
  expect(() => sendTestEvent(without)).toThrow("Set BUGSMITH_WEBHOOK_URL");
});

describe("on a released bug", () => {
  const id = "local__harness-7";
  const bug = nodeBugRepository("harness");
  const app = new Installation(LOCAL);
  const { context } = app.open();
  const fileOf = (model_patch: string) => ({
    name: "predictions.jsonl",
    bytes: Buffer.from(JSON.stringify({ instance_id: id, model_patch })),
  });

  test("a worker sends, signed, what commands did without its settings, and nothing of a private entry", async () => {
    const hooked = app.with({ ...LOCAL, ...SETTINGS });
    noteWebhook(hooked.open().context);
    await app.reproduce(bug, "--whole-patch");
    reviewInstance(context, { id, decision: "approve" });
    const { sha256 } = (await app.run("release", "v1")).json;
    submitPredictions(context, { release: "v1", name: "zz-private", private: true }, fileOf(""));
    submitPredictions(context, { release: "v1", name: "open" }, fileOf(bug.rightPatch));
    const step = {
      kind: "build",
      ok: false,
      reason: "zz-log",
      sandbox: "local",
      log_blob: "",
      duration_ms: 1,
    } as const;
    const verification = getInstance(context, id).verification?.id as number;
    for (const job of [1, 2]) recordCheck(context, verification, job, [step, step]);

    const worker = hooked.start("worker");
    await eventually(() => expect(received.map(({ body }) => body).join()).toContain('"name":"open"'));
    worker.child.kill();
    await worker.ended;

    const events = received.map(({ body }) => JSON.parse(body));
    const graded = (data: object) => ({ type: "grading.finished", data: { release: "v1", total: 1, ...data } });
    expect(events[0]).toMatchObject({ type: "release.published", data: { name: "v1", instances: 1, sha256 } });
    expect(events.slice(1, 3).sort((one, other) => one.data.submission_id - other.data.submission_id)).toMatchObject([
      graded({ control: "gold", resolved: 1 }),
      graded({ control: "empty", resolved: 0 }),
    ]);
    expect(events.slice(3)).toMatchObject([
      { type: "instance.rotten", data: { instance_id: id, fault: "does_not_build", releases: ["v1"] } },
      graded({ name: "open", resolved: 1 }),
    ]);
    for (const { headers, body } of received) {
      const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
      expect(headers["webhook-signature"]).toBe(`v1,${createHmac("sha256", SECRET).update(signed).digest("base64")}`);
      expect(body).not.toContain("zz-");
    }
  });

  test("a submitter's tries are bounded, apart from others' and from uploads", () => {
    const [one, other] = ["one", "other"].map((name) =>
      actingAs(context, accountWith(context, member(context, "submitter", name).email)),
    );
    const attempt = { id, patch: bug.wrongPatch };
    for (let count = 0; count < LIMITS.queuedTries; count++) tryPatch(one, attempt);
    expect(() => tryPatch(one, attempt)).toThrow("You have 20 predictions waiting");
    expect(tryPatch(other, attempt).state).toBe("queued");
    expect(submitPredictions(one, { release: "v1", name: "one" }, fileOf(bug.wrongPatch)).state).toBe("grading");
  });
});
