import { once } from "node:events";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { stepsOf } from "../../server/platform/rules/trajectory";
import type { Script } from "../support/model";
import { REAL_KEY, relayTo } from "../support/relayed";
import { STREAM, sse, streamOf } from "../support/wire-formats";

const SCHEMA = { type: "object", properties: { command: { type: "string" } }, required: ["command"] };
const CALL = { id: "call_1", type: "function", function: { name: "run", arguments: '{"command":"ls"}' } };
const ASK = { role: "user", content: "Look around." };
const CHAT = "/v1/chat/completions";

const callThenTell: Script = ({ steps }, count) =>
  count === 1 ? { content: "Looking.", tool_calls: [CALL] } : { content: `I saw ${steps.at(-1).text}` };

/** Each has its provider's own client call a tool, answer it, and give the arguments and the last words. */
const CLIENTS = {
  async chat(url: string, apiKey: string, isStreamed: boolean) {
    const { completions } = new OpenAI({ baseURL: `${url}/v1`, apiKey, maxRetries: 0 }).chat;
    const ask = async (messages) => {
      const request = {
        model: "dearer",
        messages,
        tools: [{ type: "function", function: { name: "run", parameters: SCHEMA } }],
      };
      return (await (isStreamed ? completions.stream(request).finalChatCompletion() : completions.create(request)))
        .choices[0].message;
    };
    const first = await ask([ASK]);
    const [call] = first.tool_calls;
    const last = await ask([ASK, first, { role: "tool", tool_call_id: call.id, content: "src" }]);
    return [JSON.parse(call.function.arguments), last.content];
  },

  async responses(url: string, apiKey: string, isStreamed: boolean) {
    const { responses } = new OpenAI({ baseURL: `${url}/v1`, apiKey, maxRetries: 0 });
    const ask = (input) => {
      const request = { model: "dearer", input, tools: [{ type: "function", name: "run", parameters: SCHEMA }] };
      return isStreamed ? responses.stream(request).finalResponse() : responses.create(request);
    };
    const { output } = await ask([ASK]);
    const call = output.find(({ type }) => type === "function_call");
    const last = await ask([ASK, ...output, { type: "function_call_output", call_id: call.call_id, output: "src" }]);
    return [JSON.parse(call.arguments), last.output[0].content[0].text];
  },

  async messages(url: string, apiKey: string, isStreamed: boolean) {
    const client = new Anthropic({ baseURL: url, apiKey, authToken: null, maxRetries: 0 });
    const ask = (messages) => {
      const request = { model: "dearer", max_tokens: 1000, messages, tools: [{ name: "run", input_schema: SCHEMA }] };
      return isStreamed ? client.messages.stream(request).finalMessage() : client.messages.create(request);
    };
    const { content } = await ask([ASK]);
    const call = content.find(({ type }) => type === "tool_use");
    const result = { role: "user", content: [{ type: "tool_result", tool_use_id: call.id, content: "src" }] };
    return [call.input, (await ask([ASK, { role: "assistant", content }, result])).content[0].text];
  },
};

describe.for(["compatible", "openai", "anthropic", "gemini"])("with a model of %s", (provider) => {
  const cases = Object.keys(CLIENTS).flatMap((format) => [true, false].map((isStreamed) => ({ format, isStreamed })));
  test.for(cases)("the official client of $format works (streamed: $isStreamed)", async ({ format, isStreamed }) => {
    const { model, metered, url, key } = await relayTo(provider, callThenTell, { prices: { input: 1, output: 10 } });
    model.streamsChat = provider === "openai";
    expect(await CLIENTS[format](url, key, isStreamed)).toEqual([{ command: "ls" }, "I saw src"]);
    expect(metered.meter).toEqual({
      steps: 2,
      input_tokens: 2000,
      output_tokens: 200,
      cost_usd: expect.closeTo(0.004, 8),
    });

    const sent = JSON.stringify(model.requests);
    expect([sent.includes(REAL_KEY), sent.includes(key), sent.includes("dearer")]).toEqual([true, false, false]);
    if (provider === "gemini") expect(JSON.stringify(model.requests[1].body)).toContain('"thoughtSignature":"signed"');
    const told = stepsOf(metered.transcript.messages()).map(({ role, text }) => `${role}: ${text}`);
    expect(told.join("\n")).toMatch(
      /^user: Look around.\nassistant: Looking.\s+(assistant: )?run\(command: ls\)\ntool: src\nassistant: I saw src$/,
    );
  });
});

test("a stream is passed on as it comes", async () => {
  const signals = new EventTarget();
  const chunk = (content: string, finish_reason: string | null) => ({
    choices: [{ delta: { content }, finish_reason }],
  });
  const { post } = await relayTo("compatible", () => async (response) => {
    response.writeHead(200, STREAM).write(sse(chunk("First", null)));
    await once(signals, "seen");
    response.end(sse(chunk(REAL_KEY, "stop"), "[DONE]"));
  });
  let seen = "";
  for await (const bytes of (await post(CHAT, { messages: [ASK], stream: true })).body) {
    seen += Buffer.from(bytes).toString();
    signals.dispatchEvent(new Event("seen"));
  }
  expect(seen).toMatch(/First.*\[redacted\].*\[DONE\]/s);
});

test("a stream that fails halfway gives no score, unless the agent asks again", async () => {
  const failing = streamOf({ choices: [{ delta: { content: "Half" } }] }, { error: { code: 502, message: "Lost" } });
  const { post, metered } = await relayTo("compatible", (_request, count) =>
    count === 1 ? failing : { content: "Whole" },
  );
  const ask = async () => (await post(CHAT, { messages: [ASK], stream: true })).text();
  await expect(ask()).rejects.toThrow();
  expect(() => metered.requireFairChance(true)).toThrow("Lost");
  expect(await ask()).toContain("Whole");
  expect(() => metered.requireFairChance(false)).not.toThrow();
  expect(metered.meter).toMatchObject({ steps: 1, output_tokens: 101 });
});

test("a request that can't be translated, or a reply that the provider gave up on, gives no score", async () => {
  const { post, metered } = await relayTo("anthropic", () => ({ content: "Hm" }));
  expect((await post("/v1/responses", { input: "Go on", previous_response_id: "resp_1" })).status).toBe(400);
  expect(() => metered.requireFairChance(false)).toThrow("previous_response_id");

  const gaveUp = { content: "", finish: "insufficient_system_resource" };
  const { model, url, key } = await relayTo("compatible", (request, count) =>
    count === 1 ? gaveUp : callThenTell(request, count - 1),
  );
  expect(await CLIENTS.messages(url, key, true)).toEqual([{ command: "ls" }, "I saw src"]);
  expect(model.requests).toHaveLength(3);
});

test("a conversation that grows too long is the agent's own to deal with", async () => {
  const tooLong = { status: 400, body: { error: { message: "The input token count exceeds the maximum" } } };
  const { post, metered, stops } = await relayTo("gemini", (_request, count) =>
    count === 1 ? { content: "Hm" } : tooLong,
  );
  await post(CHAT, { messages: [ASK] });
  expect(await (await post(CHAT, { messages: [ASK] })).json()).toMatchObject({
    error: { code: "context_length_exceeded" },
  });
  expect(stops).toEqual([]);
  expect(() => metered.requireFairChance(false)).not.toThrow();
});

test("a model that takes tools only through Responses is driven by an agent that speaks chat", async () => {
  const message =
    "Function tools are not supported for this model in /v1/chat/completions. Please use /v1/responses instead.";
  const { model, url, key } = await relayTo("compatible", (request, count) =>
    request.path === CHAT ? { status: 400, body: { error: { message } } } : callThenTell(request, count - 1),
  );
  expect(await CLIENTS.chat(url, key, false)).toEqual([{ command: "ls" }, "I saw src"]);
  expect(model.requests.map(({ path }) => path)).toEqual([CHAT, "/v1/responses", "/v1/responses"]);
});

test("a server with no chat is asked in the agent's own format", async () => {
  const { url, key } = await relayTo("compatible", (request, count) =>
    request.path === CHAT ? { status: 404, body: "Not found" } : callThenTell(request, count - 1),
  );
  expect(await CLIENTS.messages(url, key, true)).toEqual([{ command: "ls" }, "I saw src"]);
});

test("the model's effort takes the place of the agent's", async () => {
  const { model, post } = await relayTo("openai", () => ({ content: "Hm" }), { effort: "low" });
  await post("/v1/responses", {
    input: "Hello",
    reasoning: { effort: "high", summary: "auto" },
    service_tier: "priority",
  });
  expect(model.requests[0].body).toMatchObject({ reasoning: { effort: "low" } });
  expect(model.requests[0].body).not.toHaveProperty("service_tier");
});

const FIX = "https://example.test/pull/1.diff";

test.for([
  [CHAT, { web_search_options: {} }],
  [CHAT, { plugins: [{ id: "web" }] }],
  [CHAT, { models: ["dearer:online"] }],
  [CHAT, { tools: [{ type: "browser_search" }] }],
  [CHAT, { tools: [{ type: "function", googleSearch: {} }] }],
  [CHAT, { messages: [{ role: "user", content: [{ type: "video", video: [FIX] }] }] }],
  ["/v1/responses", { type: "tool_use", input: [{ role: "user", content: [{ type: "input_file", file_id: FIX }] }] }],
  [CHAT, { messages: [{ role: "user", content: [{ type: "image_url", image_url: { url: FIX } }] }] }],
  ["/v1/responses", { tools: [{ type: "web_search" }] }],
  ["/v1/responses", { tools: [{ type: "mcp", server_url: FIX }] }],
  ["/v1/responses", { tools: [{ type: "code_interpreter" }] }],
  ["/v1/responses", { tools: [{ type: "shell", environment: { type: "container_auto" } }] }],
  ["/v1/responses", { tools: [{ type: "namespace", tools: [{ type: "web_search_preview" }] }] }],
  ["/v1/responses", { input: [{ role: "user", content: [{ type: "input_file", file_url: FIX }] }] }],
  ["/v1/responses", { background: true }],
  ["/v1/messages", { tools: [{ type: "web_search_20250305", name: "web_search" }] }],
  ["/v1/messages", { tools: [{ type: "web_fetch_20250910", name: "web_fetch" }] }],
  ["/v1/messages", { mcp_servers: [{ type: "url", url: FIX }] }],
  [
    "/v1/messages",
    { messages: [{ role: "user", content: [{ type: "document", source: { type: "url", url: FIX } }] }] },
  ],
])("%s refuses %j", async ([path, fields]) => {
  const { model, post } = await relayTo("compatible", () => ({ content: "Hm" }));
  const response = await post(path, { messages: [ASK], input: "Hello", ...fields });
  expect([response.status, await response.text()]).toEqual([400, expect.stringContaining("may not reach the web")]);
  expect(model.requests).toEqual([]);
});

test("an address in what an agent says, or gives to its own tool, is only text", async () => {
  const { post } = await relayTo("anthropic", () => ({ content: "Hm" }));
  const used = { role: "assistant", content: [{ type: "tool_use", id: "1", name: "web_fetch", input: { url: FIX } }] };
  const tools = [{ name: "web_fetch", input_schema: { properties: { url: { type: "string" }, tools: {} } } }];
  expect((await post("/v1/messages", { messages: [{ role: "user", content: FIX }, used], tools })).status).toBe(200);
});

test.for([{ steps: 3 }, { tokens: 3000 }, { dollars: 0.003 }])("calls made at once can't pass %o", async (limits) => {
  const { model, metered, post } = await relayTo("compatible", () => ({ content: "Hm" }), {
    limits,
    prices: { input: 1, output: 1 },
  });
  await Promise.all(Array.from({ length: 20 }, () => post(CHAT, { messages: [ASK] })));
  expect(model.requests).toHaveLength(3);
  expect(metered.limit.ending).toMatch(/_limit$/);
});

test("it takes only its own key, and only the routes of a conversation", async () => {
  const { model, url, post } = await relayTo("openai", () => ({ content: "Hm" }));
  const stranger = await fetch(url + CHAT, { method: "POST", headers: { "x-api-key": REAL_KEY }, body: "{}" });
  const others = await Promise.all(["/v1/files", "/v1/responses/1", "/v1/../models"].map((path) => post(path, {})));
  expect([stranger, ...others].map(({ status }) => status)).toEqual([401, 404, 404, 404]);
  expect([model.requests, model.listings]).toEqual([[], []]);
});
