import assert from "node:assert/strict";
import test from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { Agent, Runner, setTracingDisabled, tool, Usage } from "@openai/agents-core";
import { z } from "zod";

setTracingDisabled(true);

const CALL = { type: "function_call", callId: "call-1", name: "upload", arguments: "{}" };

const ANSWER = {
  type: "message",
  role: "assistant",
  status: "completed",
  content: [{ type: "output_text", text: "That is all." }],
};

async function failingUpload() {
  throw new Error("quota exceeded");
}

function recordToolEvents(emitter, toolPlace) {
  const events = { starts: 0, ends: [] };
  emitter.on("agent_tool_start", () => {
    events.starts += 1;
  });
  emitter.on("agent_tool_end", (...args) => {
    // The runner also passes the agent, so the tool comes one place later there.
    const [endedTool, result, details] = args.slice(toolPlace);
    events.ends.push({ toolName: endedTool.name, result, callId: details.toolCall.callId });
  });
  return events;
}

/** An agent whose model calls the tool once and then answers, with listeners in both places. */
function observedAgent(toolOptions, calls = [CALL], runnerOptions = {}) {
  const outputs = [calls, [ANSWER]];
  const model = { getResponse: async () => ({ output: outputs.shift(), usage: new Usage() }) };
  const upload = tool({
    name: "upload",
    description: "Uploads the report.",
    parameters: z.object({}),
    ...toolOptions,
  });
  const agent = new Agent({ name: "Clerk", model, tools: [upload] });
  const runner = new Runner({ modelProvider: { getModel: () => model }, ...runnerOptions });
  return {
    run: () => runner.run(agent, "Upload the report."),
    onRunner: recordToolEvents(runner, 2),
    onAgent: recordToolEvents(agent, 1),
  };
}

function assertStartedAndEndedOnce({ starts, ends }, resultPattern) {
  assert.equal(starts, 1);
  assert.equal(ends.length, 1, `agent_tool_end fired ${ends.length} times`);
  assert.equal(ends[0].toolName, "upload");
  assert.equal(ends[0].callId, "call-1");
  assert.match(ends[0].result, resultPattern);
}

test("listeners on the runner see the end of a tool that throws", async () => {
  const { run, onRunner } = observedAgent({ execute: failingUpload, errorFunction: null });

  await assert.rejects(run);

  assertStartedAndEndedOnce(onRunner, /quota exceeded/);
});

test("listeners on the agent see the end of a tool that throws", async () => {
  const { run, onAgent } = observedAgent({ execute: failingUpload, errorFunction: null });

  await assert.rejects(run);

  assertStartedAndEndedOnce(onAgent, /quota exceeded/);
});

test("an unhandled tool error still fails the run", async () => {
  const { run } = observedAgent({ execute: failingUpload, errorFunction: null });

  await assert.rejects(run, /quota exceeded/);
});

test("a tool that succeeds ends exactly once with its output", async () => {
  const { run, onRunner, onAgent } = observedAgent({ execute: async () => "uploaded" });

  await run();

  assertStartedAndEndedOnce(onRunner, /^uploaded$/);
  assertStartedAndEndedOnce(onAgent, /^uploaded$/);
});

test("a tool whose error is handled ends exactly once with the handler's text", async () => {
  const { run, onRunner, onAgent } = observedAgent({
    execute: failingUpload,
    errorFunction: () => "try later",
  });

  await run();

  assertStartedAndEndedOnce(onRunner, /^try later$/);
  assertStartedAndEndedOnce(onAgent, /^try later$/);
});

async function assertEndsWith(thrown, resultPattern) {
  const { run, onRunner, onAgent } = observedAgent({ execute: () => Promise.reject(thrown), errorFunction: null });

  await assert.rejects(run);

  for (const events of [onRunner, onAgent]) assertStartedAndEndedOnce(events, resultPattern);
}

test("a thrown string ends the tool", async () => {
  await assertEndsWith("disk is full", /disk is full/);
});

test("errors of other classes end the tool", async () => {
  class StorageError extends Error {
    name = "StorageError";
  }

  await assertEndsWith(new TypeError("fetch failed"), /fetch failed/);
  await assertEndsWith(new StorageError("bucket is gone"), /bucket is gone/);
});

test("a message of several lines arrives whole", async () => {
  await assertEndsWith(new Error("Upload failed:\nno space left"), /Upload failed:\nno space left/);
});

test("an object output is still reported as JSON", async () => {
  const { run, onRunner, onAgent } = observedAgent({ execute: async () => ({ id: 4, tags: ["a"] }) });

  await run();

  for (const { ends } of [onRunner, onAgent]) {
    assert.deepEqual(
      ends.map(({ result }) => JSON.parse(result)),
      [{ id: 4, tags: ["a"] }],
    );
  }
});

const TWO_CALLS = [CALL, { ...CALL, callId: "call-2" }];

test("a call that has succeeded is not ended again when another throws", async () => {
  const outcomes = [async () => "uploaded", () => pause(50).then(failingUpload)];
  const { run, onRunner, onAgent } = observedAgent(
    { execute: () => outcomes.shift()(), errorFunction: null },
    TWO_CALLS,
  );

  await assert.rejects(run, /quota exceeded/);

  for (const { ends } of [onRunner, onAgent]) {
    assert.deepEqual(
      ends.map(({ callId }) => callId),
      ["call-1", "call-2"],
    );
    assert.equal(ends[0].result, "uploaded");
    assert.match(ends[1].result, /quota exceeded/);
  }
});

test("a call that never started gets no end", async () => {
  const { run, onRunner, onAgent } = observedAgent({ execute: async () => "uploaded", needsApproval: failingUpload });

  await assert.rejects(run, /quota exceeded/);

  for (const events of [onRunner, onAgent]) assert.deepEqual(events, { starts: 0, ends: [] });
});

test("a tool whose error handler throws is ended too", async () => {
  const { run, onRunner, onAgent } = observedAgent({ execute: failingUpload, errorFunction: failingUpload });

  await assert.rejects(run, /quota exceeded/);

  for (const events of [onRunner, onAgent]) assertStartedAndEndedOnce(events, /quota exceeded/);
});

test("the result holds the message whatever is kept out of traces", async () => {
  const failing = { execute: failingUpload, errorFunction: null };
  const { run, onRunner, onAgent } = observedAgent(failing, [CALL], { traceIncludeSensitiveData: false });

  await assert.rejects(run, /quota exceeded/);

  for (const events of [onRunner, onAgent]) assertStartedAndEndedOnce(events, /quota exceeded/);
});
