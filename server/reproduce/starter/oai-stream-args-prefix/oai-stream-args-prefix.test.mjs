import assert from "node:assert/strict";
import test from "node:test";
import { Agent, Runner, setTracingDisabled, tool } from "@openai/agents-core";
import { OpenAIChatCompletionsModel } from "@openai/agents-openai";
import OpenAI from "openai";
import { z } from "zod";

setTracingDisabled(true);

const QUERY = z.object({ query: z.string() });

/** One streamed Chat Completions reply, as server-sent events. */
function streamedReply(deltas, finishReason) {
  const choices = [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason: finishReason }];
  const chunks = choices.map((choice) => JSON.stringify({ id: "chat", choices: [{ index: 0, ...choice }] }));
  const body = [...chunks, "[DONE]"].map((data) => `data: ${data}\n\n`).join("");
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

/** The deltas of one tool call. Only the first carries the call's id and the tool's name. */
function callDeltas([first, ...rest], index) {
  const opening = { id: `call-${index}`, type: "function", function: { name: "search", arguments: first } };
  const parts = [opening, ...rest.map((piece) => ({ function: { arguments: piece } }))];
  return parts.map((part) => ({ tool_calls: [{ index, ...part }] }));
}

/** Streams tool calls, each given as its pieces of arguments, and returns what the tool received. */
async function argumentsReceived(calls, parameters = QUERY) {
  const replies = [
    streamedReply(calls.flatMap(callDeltas), "tool_calls"),
    streamedReply([{ content: "Here you are." }], "stop"),
  ];
  // With its own fetch, the real client parses the stream and no request leaves the process.
  const client = new OpenAI({
    apiKey: "unused",
    baseURL: "http://127.0.0.1/v1",
    maxRetries: 0,
    fetch: async () => replies.shift(),
  });
  const model = new OpenAIChatCompletionsModel(client, "scripted");

  const received = [];
  const search = tool({
    name: "search",
    description: "Searches the library.",
    parameters,
    async execute(args) {
      received.push(args);
      return "3 hits";
    },
  });
  const agent = new Agent({ name: "Librarian", model, tools: [search] });
  const runner = new Runner({ modelProvider: { getModel: () => model } });
  const result = await runner.run(agent, "Find me a book.", { stream: true });
  await result.completed;

  assert.equal(result.finalOutput, "Here you are.");
  return received;
}

/** The JSON text of a query, cut in two as a stream might cut it. */
function inTwoPieces(query) {
  const json = JSON.stringify({ query });
  return [json.slice(0, 5), json.slice(5)];
}

test("an empty object streamed ahead of the real arguments is ignored", async () => {
  const received = await argumentsReceived([["{}", JSON.stringify({ query: "tides" })]]);

  assert.deepEqual(received, [{ query: "tides" }]);
});

test("each of several calls can open with an empty object and go on in pieces", async () => {
  const received = await argumentsReceived([
    ["{}", ...inTwoPieces("tides")],
    ["{}", ...inTwoPieces("moons")],
  ]);

  assert.deepEqual(received.map((args) => args.query).sort(), ["moons", "tides"]);
});

test("arguments streamed in ordinary pieces are joined", async () => {
  const received = await argumentsReceived([["", ...inTwoPieces("tides")]]);

  assert.deepEqual(received, [{ query: "tides" }]);
});

test("an empty object on its own is the arguments of a tool without parameters", async () => {
  const received = await argumentsReceived([["{}"]], z.object({}));

  assert.deepEqual(received, [{}]);
});

test("empty braces inside the real arguments are kept", async () => {
  // The braces come as a piece of their own, followed by another brace, just like the placeholder.
  const received = await argumentsReceived([['{"query":"', "{}", '{} in LaTeX"}']]);

  assert.deepEqual(received, [{ query: "{}{} in LaTeX" }]);
});

const afterPlaceholder = (pieces, parameters) => argumentsReceived([["{}", ...pieces]], parameters);

test("real arguments may come one character at a time", async () => {
  assert.deepEqual(await afterPlaceholder([...JSON.stringify({ query: "owls" })]), [{ query: "owls" }]);
});

test("real arguments may be pretty-printed", async () => {
  for (const json of ['{ "query": "owls" }', JSON.stringify({ query: "owls" }, null, 2)]) {
    assert.deepEqual(await afterPlaceholder([json]), [{ query: "owls" }]);
  }
});

test("the first key may hold punctuation", async () => {
  const args = { "book-title": "Owls {}{}" };

  assert.deepEqual(await afterPlaceholder([JSON.stringify(args)], z.object({ "book-title": z.string() })), [args]);
});

test("real arguments may themselves be an empty object", async () => {
  assert.deepEqual(await afterPlaceholder(["{}"], z.object({})), [{}]);
});

test("an empty piece neither drops an empty object nor keeps a placeholder", async () => {
  assert.deepEqual(await afterPlaceholder([""], z.object({})), [{}]);
  assert.deepEqual(await afterPlaceholder(["", ...inTwoPieces("owls"), ""]), [{ query: "owls" }]);
});

test("real arguments keep their empty objects after a placeholder", async () => {
  const parameters = z.object({ filter: z.object({}), query: z.string() });

  const received = await afterPlaceholder(['{"filter":', "{}", ',"query":"', "{}", '{}"}'], parameters);

  assert.deepEqual(received, [{ filter: {}, query: "{}{}" }]);
});
