import assert from "node:assert/strict";
import test from "node:test";
import {
  Agent,
  MaxTurnsExceededError,
  MemorySession,
  Runner,
  RunState,
  setTracingDisabled,
  tool,
  Usage,
} from "@openai/agents-core";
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

const call = (name, callId) => ({ type: "function_call", callId, name, arguments: "{}", status: "completed" });
const refund = (callId) => call("refund", callId);
const look = (callId) => call("look", callId);

/** A model that gives the listed outputs, one list per turn. */
function modelPlaying(turns) {
  const next = () => structuredClone(turns.shift());
  return {
    getResponse: async () => ({ output: next(), usage: new Usage() }),
    async *getStreamedResponse() {
      const usage = { inputTokens: 5, outputTokens: 5, totalTokens: 10 };
      yield { type: "response_done", response: { id: "response", usage, output: next() } };
    },
  };
}

/** Only `refund` needs approval, and `crash` fails the run. */
function toolNamed(name) {
  async function execute() {
    if (name === "crash") throw new Error("out of order");
    return "ok";
  }
  const needsApproval = name === "refund";
  return tool({ name, description: name, parameters: z.object({}), needsApproval, errorFunction: null, execute });
}

/** A support agent with one session, which every call to `send` shares. */
function supportDesk({ turns = [[refund("a")], [ANSWER]], stream = false, maxTurns, ...agentOptions } = {}) {
  const model = modelPlaying(turns);
  const tools = ["refund", "look", "crash"].map(toolNamed);
  const agent = new Agent({ name: "Support", model, tools, ...agentOptions });
  const runner = new Runner({ modelProvider: { getModel: () => model } });
  const session = new MemorySession();

  async function send(input) {
    const result = await runner.run(agent, input, { session, stream, ...(maxTurns && { maxTurns }) });
    if (stream) await result.completed;
    return result;
  }
  return { agent, session, send };
}

/** Approves the first call that waits, and resumes. */
function approve(desk, { state, interruptions }) {
  state.approve(interruptions[0]);
  return desk.send(state);
}

const requestAndApprove = async (desk) => approve(desk, await desk.send(REQUEST));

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
  const desk = supportDesk({ turns: [[look("a")], [ANSWER], [look("b")], [ANSWER]] });

  await desk.send(REQUEST);
  await desk.send(REQUEST);

  await assertHistory(desk.session, [...ONE_EXCHANGE, ...ONE_EXCHANGE]);
});

async function assertInputCheckedOnce(stream) {
  const execute = test.mock.fn(async () => ({ tripwireTriggered: false, outputInfo: null }));

  const result = await requestAndApprove(supportDesk({ stream, inputGuardrails: [{ name: "count checks", execute }] }));

  assert.equal(result.finalOutput, "All done.");
  assert.equal(execute.mock.callCount(), 1);
}

test("a resumed run finishes without checking the input a second time", () => assertInputCheckedOnce(false));

test("a streamed resume does not repeat the input guardrails", () => assertInputCheckedOnce(true));

function testBothWays(name, check) {
  test(name, async () => {
    for (const stream of [false, true]) await check(stream);
  });
}

async function assertCalls({ session }, expected) {
  const nameOf = ({ role, type, callId }) => role ?? `${type === "function_call" ? "call" : "result"}:${callId}`;
  assert.equal((await session.getItems()).map(nameOf).join(" "), expected);
}

const TWO_USES = "user call:a result:a call:b result:b assistant";

testBothWays("an ordinary tool before the approved one is stored once", async (stream) => {
  const desk = supportDesk({ stream, turns: [[look("a")], [refund("b")], [ANSWER]] });

  await requestAndApprove(desk);

  await assertCalls(desk, TWO_USES);
});

testBothWays("two approvals in a row are each stored once", async (stream) => {
  const desk = supportDesk({ stream, turns: [[refund("a")], [refund("b")], [ANSWER]] });

  await approve(desk, await requestAndApprove(desk));

  await assertCalls(desk, TWO_USES);
});

testBothWays("a later run may reuse a call id", async (stream) => {
  const desk = supportDesk({ stream, turns: [[look("a")], [ANSWER], [look("a")], [ANSWER]] });

  await desk.send(REQUEST);
  await desk.send("Again");

  await assertCalls(desk, "user call:a result:a assistant user call:a result:a assistant");
});

testBothWays("after a partial approval only the other call is pending", async (stream) => {
  const { interruptions } = await requestAndApprove(
    supportDesk({ stream, turns: [[refund("a"), refund("b")], [ANSWER]] }),
  );

  assert.deepEqual(
    interruptions.map(({ rawItem }) => rawItem.callId),
    ["b"],
  );
});

testBothWays("an approved tool can supply the final output", async (stream) => {
  const desk = supportDesk({ stream, turns: [[refund("a")]], toolUseBehavior: "stop_on_first_tool" });

  assert.equal((await requestAndApprove(desk)).finalOutput, "ok");
  await assertCalls(desk, "user call:a result:a");
});

testBothWays("maxTurns still stops a run after an approval", async (stream) => {
  const turns = [[refund("a")], ...[..."bcdefghi"].map((id) => [look(id)]), [ANSWER]];

  await assert.rejects(requestAndApprove(supportDesk({ stream, turns, maxTurns: 3 })), MaxTurnsExceededError);
});

test("resuming a failed run grants no extra turn", async () => {
  const desk = supportDesk({ turns: [[call("crash", "a")], [look("b")], [ANSWER]], maxTurns: 2 });

  const error = await desk.send(REQUEST).catch((caught) => caught);

  await assert.rejects(desk.send(error.state), MaxTurnsExceededError);
});

testBothWays("parallel calls that are approved together are each stored once", async (stream) => {
  const desk = supportDesk({ stream, turns: [[refund("a"), refund("b")], [ANSWER]] });
  const { state, interruptions } = await desk.send(REQUEST);
  for (const interruption of interruptions) state.approve(interruption);

  await desk.send(state);

  await assertCalls(desk, "user call:a call:b result:a result:b assistant");
});

testBothWays("what the model said beside the call is stored once", async (stream) => {
  const desk = supportDesk({ stream, turns: [[ANSWER, refund("a")], [ANSWER]] });

  await requestAndApprove(desk);

  await assertCalls(desk, "user assistant call:a result:a assistant");
});

testBothWays("a second request with an approval is stored in full", async (stream) => {
  const desk = supportDesk({ stream, turns: [[refund("a")], [ANSWER], [refund("b")], [ANSWER]] });

  await requestAndApprove(desk);
  await requestAndApprove(desk);

  await assertCalls(desk, "user call:a result:a assistant user call:b result:b assistant");
});

testBothWays("a state that was saved as text resumes without a duplicate", async (stream) => {
  const desk = supportDesk({ stream });
  const paused = await desk.send(REQUEST);
  const state = await RunState.fromString(desk.agent, paused.state.toString());

  await approve(desk, { state, interruptions: state.getInterruptions() });

  await assertHistory(desk.session, ONE_EXCHANGE);
});
