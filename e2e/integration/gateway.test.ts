import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { Refusal } from "../../server/engine/base/errors";
import { getSettings } from "../../server/main/system/settings";
import { testModel } from "../../server/platform/models/connect";
import { getCall, ledgerFor, listCalls } from "../../server/platform/models/ledger";
import type { Variables } from "../support/cli";
import { type Reply, type Script, startModel } from "../support/model";
import { STREAM, sse, streamOf } from "../support/wire-formats";
import { Installation } from "./installation";

const KEY = ["key", "0123456789", "abcdef"].join("-");
const PRICES = { BUGSMITH_LLM_INPUT_PRICE: "2", BUGSMITH_LLM_OUTPUT_PRICE: "10" };
const GOOD = { content: { answer: 4 } };

const question = {
  role: "judge",
  promptVersion: "sum/v1",
  messages: [
    { role: "system", content: "Add." },
    { role: "user", content: "2 + 2" },
  ] as const,
  schema: z.object({ answer: z.number() }),
  accept: (reply: { answer: number }) => reply.answer,
};

/** Gives these replies in turn, and the last one from then on. */
const inTurn =
  (...replies: Reply[]): Script =>
  (_request, count) =>
    replies[Math.min(count, replies.length) - 1] as Reply;

async function gateway(script: Script, env: Variables = {}) {
  const model = await startModel(script);
  onTestFinished(model.close);
  const installation = new Installation({ ...model.env, ...env });
  const { context, ports } = installation.open();
  const ask = () =>
    ports.model.ask(question, { signal: new AbortController().signal, log() {}, ledger: ledgerFor(context, null) });
  const calls = () => listCalls(context, {}).reverse();
  return {
    model,
    context,
    ports,
    ask,
    calls,
    outcomes: () => calls().map(({ outcome }) => outcome),
    data: installation.data,
  };
}

test("a call goes where it is configured, and is stored whole with who answered and what it cost", async () => {
  const { model, context, ask } = await gateway(inTurn(GOOD), { ...PRICES, BUGSMITH_LLM_API_KEY: KEY });
  const answer = await ask();
  expect(answer).toMatchObject({ value: 4, model: "stand-in-0613" });
  expect(model.requests).toMatchObject([
    {
      path: "/v1/chat/completions",
      headers: { authorization: `Bearer ${KEY}` },
      body: { response_format: { type: "json_schema" } },
    },
  ]);
  const call = getCall(context, answer.call_id);
  expect(call).toMatchObject({
    endpoint: `${model.url}/chat/completions`,
    model_asked: "stand-in",
    model: "stand-in-0613",
    messages: model.requests[0]?.body.messages,
    reply: '{"answer":4}',
    input_tokens: 1000,
    output_tokens: 100,
    cost_usd: 0.003,
  });
  expect(JSON.parse(context.blobs.readText(call.request_blob))).toEqual(model.requests[0]?.body);
  expect(() => context.db.$client.exec("delete from model_calls")).toThrow("append-only");
});

test("cost is unknown, and not zero, with no price or no usage; the cap still counts the call", async () => {
  const unpriced = await gateway(inTurn(GOOD));
  await unpriced.ask();
  expect(unpriced.calls()).toMatchObject([{ input_tokens: 1000, cost_usd: null }]);
  expect(getSettings(unpriced.context).today).toMatchObject({ cost_usd: null, calls_of_unknown_cost: 1 });

  const silent = await gateway(inTurn({ ...GOOD, usage: null }), { ...PRICES, BUGSMITH_LLM_DAY_CAP_TOKENS: "10" });
  await silent.ask();
  expect(silent.calls()).toMatchObject([{ input_tokens: null, cost_usd: null }]);
  await expect(silent.ask()).rejects.toMatchObject({ why: "day_cap" });
});

describe("a server with no structured output", () => {
  test.each([400, 422, 500])("that refuses it with %i is asked in words, from then on", async (status) => {
    const { model, ask, outcomes } = await gateway(({ body }) =>
      body.response_format
        ? { status, body: { error: "response_format is not supported" } }
        : { content: '<think>Maybe {"answer": 5}?</think>Sure:\n```json\n{"answer": 4}\n```' },
    );
    expect([(await ask()).value, (await ask()).value]).toEqual([4, 4]);
    expect(outcomes().slice(1)).toEqual(["ok", "ok"]);
    expect(model.requests[2]?.body.messages[0]?.content).toContain('"required":["answer"]');
  });

  test("is told what was wrong with its reply, once", async () => {
    const { model, ask, outcomes } = await gateway(inTurn({ content: { answer: "four" } }, GOOD));
    expect((await ask()).value).toBe(4);
    expect(outcomes()).toEqual(["malformed", "ok"]);
    expect(model.requests[1]?.body.messages.at(-1)?.content).toMatch(/answer: .*expected number/);
  });
});

test("a model that wants max_completion_tokens gets it", async () => {
  const refusal = { status: 400, body: { error: { message: "Use 'max_completion_tokens' instead." } } };
  const { model, ask } = await gateway(({ body }) => (body.max_tokens ? refusal : GOOD));
  await ask();
  expect(model.requests[1]?.body).toMatchObject({ max_completion_tokens: 16_384, response_format: {} });
});

test.each<[string, Reply]>([
  ["empty", { content: "  " }],
  ["empty", { content: null }],
  ["malformed", { status: 200, body: { choices: [] } }],
  ["cut_off", { ...GOOD, finish: "length" }],
  ["malformed", { content: '{"answer": 4' }],
  ["malformed", { content: "It is 4." }],
  ["malformed", { content: 'The text says {"answer": 5}, but I say {"answer": 4}' }],
  ["malformed", { status: 200, body: "<html>Sign in</html>" }],
  ["malformed", { content: "4".repeat(500_000) }],
])("a reply that is %s is a failed call, and no answer (%#)", async (outcome, reply) => {
  const { ask, outcomes } = await gateway(inTurn(reply));
  await expect(ask()).rejects.toMatchObject({ why: "bad_reply" });
  expect(outcomes()).toEqual([outcome, outcome]);
});

test.each(["Cite a case.", "Cite a case"])("the refusal %j is told with one full stop", async (message) => {
  const { context, ports } = await gateway(inTurn(GOOD));
  const accept = () => {
    throw new Refusal("bad_input", message);
  };
  const task = { signal: new AbortController().signal, log() {}, ledger: ledgerFor(context, null) };
  await expect(ports.model.ask({ ...question, accept }, task)).rejects.toMatchObject({
    message: "The reply can't be used: Cite a case.",
  });
});

test("it backs off through a dropped connection, an error and a rate limit", async () => {
  const { ask, calls } = await gateway(
    inTurn("drop", { status: 503 }, { status: 429, headers: { "retry-after": "1" } }, GOOD),
  );
  expect((await ask()).value).toBe(4);
  const times = calls().map(({ created_at }) => Date.parse(created_at));
  expect(times).toHaveLength(4);
  expect((times[3] ?? 0) - (times[2] ?? 0)).toBeGreaterThanOrEqual(990);
});

test("a long rate limit pauses the work, and so does a spent quota", async () => {
  const limited = await gateway(inTurn({ status: 429, headers: { "retry-after": "3600" } }));
  const pause = await limited.ask().catch((error) => error);
  expect(pause.why).toBe("rate_limit");
  expect(pause.waitMs).toBe(3_600_000);

  const spent = await gateway(
    inTurn({ status: 429, body: { error: { message: "Pay up", code: "insufficient_quota" } } }),
  );
  await expect(spent.ask()).rejects.toMatchObject({
    why: "provider",
    message: expect.stringContaining("429: Pay up."),
  });
});

test("a server that never answers times out", async () => {
  const { ask, outcomes } = await gateway(inTurn("hang"), { BUGSMITH_LLM_TIMEOUT: "1" });
  await expect(ask()).rejects.toMatchObject({ why: "model_down", message: "No reply came in 1 s." });
  expect(outcomes()).toEqual(["timed_out", "timed_out"]);
});

test("a reply that is cut off is asked for again with more room, unless a setting has fixed the room", async () => {
  const script: Script = ({ body }) => (body.max_tokens > 20_000 ? GOOD : { content: "", finish: "length" });
  const roomy = await gateway(script, { BUGSMITH_LLM_EFFORT: "High" });
  expect((await roomy.ask()).value).toBe(4);
  expect(roomy.model.requests.map(({ body }) => body)).toMatchObject([
    { max_tokens: 16_384, reasoning_effort: "high", stream: true },
    { max_tokens: 64_000 },
  ]);

  const fixed = await gateway(script, { BUGSMITH_LLM_REPLY_TOKENS: "100" });
  await expect(fixed.ask()).rejects.toThrow("raise BUGSMITH_LLM_REPLY_TOKENS");
  expect(fixed.outcomes()).toEqual(["cut_off"]);
});

test.each([
  [
    "max_tokens",
    "max_tokens is too large: 16384. This model supports at most 4096 completion tokens",
    { max_tokens: 4096 },
  ],
  ["stream", "Streaming is not supported", { response_format: {} }],
])("a server that refuses %s is asked in a way that it takes", async (field, message, then) => {
  const { model, ask } = await gateway(({ body }) =>
    body[field] && body[field] !== 4096 ? { status: 400, body: { error: { message } } } : GOOD,
  );
  expect((await ask()).value).toBe(4);
  expect(model.requests[1].body).toMatchObject(then);
});

test("a model that refuses more room keeps the room that it had", async () => {
  const refusal = { status: 400, body: { error: { message: "max_tokens is too large" } } };
  const { model, ask } = await gateway(({ body }, count) =>
    body.max_tokens > 20_000 ? refusal : { ...GOOD, finish: count > 3 ? "stop" : "length" },
  );
  await expect(ask()).rejects.toThrow("cut off");
  expect((await ask()).value).toBe(4);
  expect(model.requests.at(-1).body.max_tokens).toBe(16_384);
});

test("an error that repeats the prompt is not taken for one about the account", async () => {
  const detail = [{ msg: "Field required", input: "The issue says: invalid api key" }];
  const { ask } = await gateway(inTurn({ status: 422, body: { detail } }));
  await expect(ask()).rejects.toMatchObject({ why: "bad_input" });
});

const chunk = (content: string, finish_reason: string | null = null) => ({
  choices: [{ delta: { content }, finish_reason }],
});

test("a reply may take longer than the time-out, for as long as it keeps coming", async () => {
  const slowly = async (response) => {
    response.writeHead(200, STREAM);
    for (const character of '{"answer":     4}') {
      response.write(sse(chunk(character)));
      await sleep(250);
    }
    response.end(sse(chunk("", "stop"), "[DONE]"));
  };
  const { ask } = await gateway(() => slowly, { BUGSMITH_LLM_TIMEOUT: "3" });
  expect((await ask()).value).toBe(4);
});

test("a stream that breaks off is no answer, even if what came would do", async () => {
  const { ask, outcomes } = await gateway(inTurn(streamOf(chunk('{"answer": 5}')), GOOD));
  expect((await ask()).value).toBe(4);
  expect(outcomes()).toEqual(["unreachable", "ok"]);
});

test("thinking is counted, and cached input costs less, by the table or by the settings", async () => {
  const usage = {
    prompt_tokens: 400,
    completion_tokens: 44,
    total_tokens: 1016,
    prompt_tokens_details: { cached_tokens: 200 },
  };
  const costWith = async (env: Variables) => {
    const { ask, calls } = await gateway(inTurn({ ...GOOD, usage }), env);
    await ask();
    expect(calls()).toMatchObject([{ input_tokens: 400, output_tokens: 616 }]);
    return calls()[0].cost_usd * 1e6;
  };
  expect(await costWith({ BUGSMITH_LLM_MODEL: "gpt-4o-2024-08-06" })).toBeCloseTo(200 * 2.5 + 200 * 1.25 + 6160);
  expect(await costWith({ BUGSMITH_LLM_MODEL: "gpt-4o-2024-08-06", ...PRICES })).toBeCloseTo(400 + 200 + 6160);
  expect(await costWith({ ...PRICES, BUGSMITH_LLM_CACHED_PRICE: "0.5" })).toBeCloseTo(400 + 100 + 6160);
});

test("a cap in dollars holds for a model of the table, with no price set", async () => {
  const { ask } = await gateway(inTurn(GOOD), { BUGSMITH_LLM_MODEL: "gpt-4o", BUGSMITH_LLM_DAY_CAP_USD: "0.001" });
  await ask();
  await expect(ask()).rejects.toMatchObject({ why: "day_cap" });
});

test("a server that cuts the prompt down gives no answer, and one that reads it all does", async () => {
  const askWith = async (prompt_tokens: number) => {
    const { context, ports } = await gateway(inTurn({ ...GOOD, usage: { prompt_tokens, completion_tokens: 5 } }));
    const messages = [question.messages[0], { role: "user", content: "The loop drops a tool's result. ".repeat(900) }];
    const task = { signal: new AbortController().signal, log() {}, ledger: ledgerFor(context, null) };
    return ports.model.ask({ ...question, messages }, task);
  };
  await expect(askWith(4096)).rejects.toThrow("read only 4,096 tokens of a longer prompt");
  for (const whole of [7200, 8192]) expect((await askWith(whole)).value).toBe(4);
});

test("JSON is read before prose with braces, and a refusal is named and not asked for again", async () => {
  const prose = await gateway(inTurn({ content: '{"answer": 4}\nNote that {x} and {"other": "}"} are not it.' }));
  expect((await prose.ask()).value).toBe(4);

  const message = { content: null, refusal: "I can't help with that." };
  const { ask, outcomes } = await gateway(
    inTurn({ status: 200, body: { choices: [{ message, finish_reason: "stop" }] } }),
  );
  await expect(ask()).rejects.toThrow("The model declined to answer. I can't help with that.");
  expect(outcomes()).toEqual(["declined"]);
});

test("a redirect is not followed", async () => {
  const elsewhere = await gateway(inTurn(GOOD));
  const { ask } = await gateway(
    inTurn({ status: 307, headers: { location: `${elsewhere.model.url}/chat/completions` } }),
  );
  await expect(ask()).rejects.toMatchObject({ why: "provider" });
  expect(elsewhere.model.requests).toEqual([]);
});

test("the test of the connection names the cause, and the key is in no page or file", async () => {
  const echo = { status: 401, body: { error: { message: `Incorrect API key: ${KEY}` } } };
  const { context, data } = await gateway(inTurn(echo), { BUGSMITH_LLM_API_KEY: KEY, GITHUB_TOKEN: KEY });
  expect(await testModel(context, undefined, new AbortController().signal)).toEqual({
    ok: false,
    call_id: 1,
    detail: "The endpoint answered 401: Incorrect API key: [redacted].",
  });
  const files = readdirSync(data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.length).toBeGreaterThan(2);
  expect(files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes(KEY))).toEqual([]);
  expect(JSON.stringify(getSettings(context))).not.toContain(KEY);
});

test.each([
  [{ BUGSMITH_LLM_BASEURL: "http://127.0.0.1:1" }, "BUGSMITH_LLM_BASEURL is not a setting"],
  [{ bugsmith_llm_model: "m" }, "bugsmith_llm_model is not a setting"],
  [{ BUGSMITH_LLM_BASE_URL: "localhost:8080" }, "starts with http://"],
  [{ BUGSMITH_LLM_BASE_URL: "http://me:secret@127.0.0.1:1" }, "holds a credential"],
  [
    { BUGSMITH_LLM_BASE_URL: "http://127.0.0.1:1", BUGSMITH_LLM_MODEL: "unknown", BUGSMITH_LLM_DAY_CAP_USD: "5" },
    "need both BUGSMITH_LLM_INPUT_PRICE and",
  ],
  [{ ...PRICES, BUGSMITH_LLM_JOB_CAP_USD: "a lot" }, "must be a number of US dollars"],
])("%o is an error", (env, message) => {
  expect(() => new Installation(env).open()).toThrow(message);
});
