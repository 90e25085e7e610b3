import assert from "node:assert/strict";
import test from "node:test";
import { pruneMessages } from "ai";

function user(text) {
  return { role: "user", content: text };
}

const assistant = (...content) => ({ role: "assistant", content });
const text = (value) => ({ type: "text", text: value });
const call = (toolCallId, toolName = "weather") => ({ type: "tool-call", toolCallId, toolName, input: {} });

function result(toolCallId, toolName = "weather") {
  return { type: "tool-result", toolCallId, toolName, output: { type: "text", value: "sunny" } };
}

const answer = (...ofCall) => ({ role: "tool", content: [result(...ofCall)] });

/** The two messages of one tool use: the assistant's call, then its result. */
const toolUse = (...ofCall) => [assistant(call(...ofCall)), answer(...ofCall)];

function threeCities() {
  return ["paris", "rome", "lima"].flatMap((city) => [user(`Weather in ${city}?`), ...toolUse(city)]);
}

function partsOf(messages, partType) {
  return messages
    .flatMap((message) => (typeof message.content === "string" ? [] : message.content))
    .filter((part) => part.type === partType);
}

const idsOf = (messages, partType) => partsOf(messages, partType).map((part) => part.toolCallId);

// Providers refuse a call without its result and the reverse, so both sides are always checked.
function assertToolUsesLeft(messages, expected) {
  const calls = idsOf(messages, "tool-call");
  const results = idsOf(messages, "tool-result");
  assert.deepEqual(calls, expected, `tool calls left after pruning: ${calls.join(", ")}`);
  assert.deepEqual(results, expected, `tool results left after pruning: ${results.join(", ")}`);
}

test("before-last-message keeps only the tool use that the last message belongs to", () => {
  const pruned = pruneMessages({ messages: threeCities(), toolCalls: "before-last-message" });

  assertToolUsesLeft(pruned, ["lima"]);
  assert.equal(pruned.filter((message) => message.role === "user").length, 3);
});

test("before-last-4-messages keeps only the tool uses that reach into the last four messages", () => {
  // The window opens on the result for rome, so the call just outside it has to stay too.
  const pruned = pruneMessages({ messages: threeCities(), toolCalls: "before-last-4-messages" });

  assertToolUsesLeft(pruned, ["rome", "lima"]);
});

test("a window that covers the whole history removes nothing", () => {
  const pruned = pruneMessages({ messages: threeCities(), toolCalls: "before-last-20-messages" });

  assert.deepEqual(pruned, threeCities());
});

test("pruning all tool calls leaves only the conversation", () => {
  const messages = [user("Weather in Paris?"), ...toolUse("paris")];

  assert.deepEqual(pruneMessages({ messages, toolCalls: "all" }), [user("Weather in Paris?")]);
});

test("a rule that names tools spares the other tools", () => {
  const messages = [user("Plan my trip."), ...toolUse("paris"), ...toolUse("flight", "booking")];

  const pruned = pruneMessages({ messages, toolCalls: [{ type: "all", tools: ["weather"] }] });

  assertToolUsesLeft(pruned, ["flight"]);
});

const oldTurn = () => [user("one"), ...toolUse("old")];
const WINDOWS = ["before-last-message", "before-last-2-messages"];

test("parallel calls stay for each result in the window", () => {
  const messages = [...oldTurn(), user("two"), assistant(call("a"), call("b")), answer("a"), answer("b")];

  assertToolUsesLeft(pruneMessages({ messages, toolCalls: "before-last-2-messages" }), ["a", "b"]);
});

test("a result in the middle of the window keeps its earlier call", () => {
  const calls = assistant(call("a"), call("b"), call("c"));
  const messages = [...oldTurn(), calls, answer("a"), answer("b"), answer("c"), user("thanks")];

  assertToolUsesLeft(pruneMessages({ messages, toolCalls: "before-last-3-messages" }), ["b", "c"]);
});

test("a provider-executed result in the last assistant message keeps its call", () => {
  const search = assistant({ ...call("web"), providerExecuted: true });
  const messages = [...oldTurn(), user("two"), search, assistant(result("web"), text("Found it."))];

  assertToolUsesLeft(pruneMessages({ messages, toolCalls: "before-last-message" }), ["web"]);
});

test("a windowed rule leaves old uses of unlisted tools alone", () => {
  const booking = (id) => [user(id), ...toolUse(id, "booking")];
  const history = () => [...booking("hotel"), ...booking("train"), user("three"), ...toolUse("new")];
  for (const type of WINDOWS) {
    assert.deepEqual(pruneMessages({ messages: history(), toolCalls: [{ type, tools: ["weather"] }] }), history());
  }
});

test("a windowed rule removes old uses of just the listed tools", () => {
  const messages = [...oldTurn(), ...toolUse("hotel", "booking"), user("two"), ...toolUse("new")];
  for (const type of WINDOWS) {
    assertToolUsesLeft(pruneMessages({ messages, toolCalls: [{ type, tools: ["weather"] }] }), ["hotel", "new"]);
  }
});

test("old assistant answers made of text parts survive", () => {
  const messages = [...oldTurn(), assistant(text("Here is the answer.")), user("two")];

  const pruned = pruneMessages({ messages, toolCalls: "before-last-message" });

  assert.deepEqual(partsOf(pruned, "text"), [text("Here is the answer.")]);
});

test("text and reasoning beside an old call survive", () => {
  const reasoning = { type: "reasoning", text: "I should search." };
  const thinking = assistant(reasoning, text("Let me look."), call("old"));
  const messages = [user("one"), thinking, answer("old"), user("two"), ...toolUse("new")];

  const pruned = pruneMessages({ messages, toolCalls: "before-last-2-messages" });

  assert.deepEqual(partsOf(pruned, "text"), [text("Let me look.")]);
  assert.deepEqual(partsOf(pruned, "reasoning"), [reasoning]);
});
