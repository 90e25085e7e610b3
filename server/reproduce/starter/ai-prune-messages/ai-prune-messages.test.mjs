import assert from "node:assert/strict";
import test from "node:test";
import { pruneMessages } from "ai";

function user(text) {
  return { role: "user", content: text };
}

/** The two messages of one tool use: the assistant's call, then its result. */
function toolUse(toolCallId, toolName = "weather") {
  const output = { type: "text", value: "sunny" };
  return [
    { role: "assistant", content: [{ type: "tool-call", toolCallId, toolName, input: {} }] },
    { role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] },
  ];
}

function threeCities() {
  return ["paris", "rome", "lima"].flatMap((city) => [user(`Weather in ${city}?`), ...toolUse(city)]);
}

function idsOf(messages, partType) {
  return messages
    .flatMap((message) => (typeof message.content === "string" ? [] : message.content))
    .filter((part) => part.type === partType)
    .map((part) => part.toolCallId);
}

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
