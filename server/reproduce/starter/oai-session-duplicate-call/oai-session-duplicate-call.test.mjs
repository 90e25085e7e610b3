import assert from "node:assert/strict";
import test from "node:test";
import { Agent, MemorySession, Runner, setTracingDisabled, tool, Usage } from "@openai/agents-core";
import { z } from "zod";

setTracingDisabled(true);

const REQUEST = "Refund my order.";
const ONE_EXCHANGE = ["user", "function_call", "function_call_result", "assistant"];

const ANSWER = {
  type: "message",
  role: "assistant",
  status: "completed",
  content: [{ type: "output_text", text: "All done." }],
};

/** A model that answers each user message with a call to the tool, and each tool result with text. */
function refundingModel() {
  let calls = 0;
  function outputFor(input) {
    if (Array.isArray(input) && input.at(-1).type === "function_call_result") return [ANSWER];
    calls += 1;
    const callId = `call-${calls}`;
    return [{ type: "function_call", callId, name: "refund", arguments: "{}", status: "completed" }];
  }
  return {
    async getResponse({ input }) {
      return { output: outputFor(input), usage: new Usage() };
    },
    async *getStreamedResponse({ input }) {
      const usage = { inputTokens: 5, outputTokens: 5, totalTokens: 10 };
      yield { type: "response_done", response: { id: "response", usage, output: outputFor(input) } };
    },
  };
}

/** A support agent with one session, which every call to `send` shares. */
function supportDesk({ needsApproval = true, stream = false, inputGuardrails = [] } = {}) {
  const model = refundingModel();
  const refund = tool({
    name: "refund",
    description: "Refunds the order.",
    parameters: z.object({}),
    needsApproval,
    execute: async () => "refunded",
  });
  const agent = new Agent({ name: "Support", model, tools: [refund], inputGuardrails });
  const runner = new Runner({ modelProvider: { getModel: () => model } });
  const session = new MemorySession();

  async function send(input) {
    const result = await runner.run(agent, input, { session, stream });
    if (stream) await result.completed;
    return result;
  }
  return { session, send };
}

async function requestAndApprove(desk) {
  const { state, interruptions } = await desk.send(REQUEST);
  state.approve(interruptions[0]);
  return desk.send(state);
}

async function assertHistory(session, expected) {
  const kinds = (await session.getItems()).map((item) => item.role ?? item.type);
  assert.deepEqual(kinds, expected, `the session holds: ${kinds.join(", ")}`);
}

test("a run resumed after an approval stores its tool call once", async () => {
  const desk = supportDesk();

  await requestAndApprove(desk);

  await assertHistory(desk.session, ONE_EXCHANGE);
});

test("a streamed run resumed after an approval stores its tool call once", async () => {
  const desk = supportDesk({ stream: true });

  await requestAndApprove(desk);

  await assertHistory(desk.session, ONE_EXCHANGE);
});

test("a run that waits for approval has already stored the pending call", async () => {
  const desk = supportDesk();

  await desk.send(REQUEST);

  await assertHistory(desk.session, ["user", "function_call"]);
});

test("repeating a request stores both exchanges in full", async () => {
  // The messages are identical on purpose: dropping items that look alike would lose history.
  const desk = supportDesk({ needsApproval: false });

  await desk.send(REQUEST);
  await desk.send(REQUEST);

  await assertHistory(desk.session, [...ONE_EXCHANGE, ...ONE_EXCHANGE]);
});

test("a resumed run finishes without checking the input a second time", async () => {
  let checks = 0;
  const countingGuardrail = {
    name: "count checks",
    async execute() {
      checks += 1;
      return { tripwireTriggered: false, outputInfo: null };
    },
  };

  const result = await requestAndApprove(supportDesk({ inputGuardrails: [countingGuardrail] }));

  assert.equal(result.finalOutput, "All done.");
  assert.equal(checks, 1);
});
