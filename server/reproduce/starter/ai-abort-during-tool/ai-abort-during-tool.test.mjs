import assert from "node:assert/strict";
import test from "node:test";
import { stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

function finish(finishReason) {
  return { type: "finish", finishReason, usage: { inputTokens: 5, outputTokens: 5, totalTokens: 10 } };
}

function streamOf(parts) {
  return new ReadableStream({
    start(controller) {
      for (const part of parts) controller.enqueue(part);
      controller.close();
    },
  });
}

function searchStep() {
  const call = { type: "tool-call", toolCallId: "call-1", toolName: "search", input: "{}" };
  return streamOf([call, finish("tool-calls")]);
}

function answerStep() {
  return streamOf([
    { type: "text-start", id: "text-1" },
    { type: "text-delta", id: "text-1", delta: "Found it." },
    { type: "text-end", id: "text-1" },
    finish("stop"),
  ]);
}

/** A model that plays one step per request. Like fetch, it refuses a signal that has already fired. */
function modelPlaying(steps) {
  const remaining = [...steps];
  return {
    specificationVersion: "v2",
    provider: "scripted",
    modelId: "scripted",
    supportedUrls: {},
    async doStream({ abortSignal }) {
      abortSignal?.throwIfAborted();
      return { stream: remaining.shift()() };
    },
  };
}

/** Reads a multi-step run to its end and returns what a caller could observe. */
async function observeRun({ steps = [searchStep, answerStep], execute = async () => "3 hits", signal }) {
  const seen = { partTypes: [], aborts: 0, errors: [] };
  const result = streamText({
    model: modelPlaying(steps),
    prompt: "Find the report.",
    tools: { search: tool({ inputSchema: z.object({}), execute }) },
    stopWhen: stepCountIs(5),
    abortSignal: signal ?? new AbortController().signal,
    onAbort: () => {
      seen.aborts += 1;
    },
    onError: ({ error }) => {
      seen.errors.push(error);
    },
  });
  for await (const part of result.fullStream) seen.partTypes.push(part.type);
  return seen;
}

function assertAborted(seen) {
  assert.equal(seen.aborts, 1, `onAbort was called ${seen.aborts} times`);
  assert.equal(seen.partTypes.at(-1), "abort");
  assert.ok(!seen.partTypes.includes("error"), "the stream holds an error part");
  assert.deepEqual(seen.errors, []);
}

test("an abort during a tool that runs to its end is reported as an abort", async () => {
  const stop = new AbortController();
  async function execute() {
    stop.abort();
    return "3 hits";
  }

  assertAborted(await observeRun({ execute, signal: stop.signal }));
});

test("an abort during a tool that gives up on the signal is reported as an abort", async () => {
  const stop = new AbortController();
  async function execute(_input, { abortSignal }) {
    stop.abort();
    abortSignal.throwIfAborted();
  }

  assertAborted(await observeRun({ execute, signal: stop.signal }));
});

test("an abort while the model is streaming is reported as an abort", async () => {
  const stop = new AbortController();
  function interruptedStep() {
    return new ReadableStream({
      pull(controller) {
        stop.abort();
        controller.error(stop.signal.reason);
      },
    });
  }

  assertAborted(await observeRun({ steps: [interruptedStep], signal: stop.signal }));
});

test("a run that nobody aborts streams every step from start to finish", async () => {
  const { partTypes, aborts } = await observeRun({});

  const milestones = ["start", "tool-result", "text-delta", "finish"];
  assert.deepEqual(
    partTypes.filter((type) => milestones.includes(type)),
    milestones,
  );
  assert.equal(aborts, 0);
});

test("a provider failure after a tool call is still reported as an error", async () => {
  const outage = new Error("provider is down");
  function failingStep() {
    throw outage;
  }

  const seen = await observeRun({ steps: [searchStep, failingStep] });

  assert.deepEqual(seen.errors, [outage]);
  assert.ok(seen.partTypes.includes("error"), "the stream holds no error part");
  assert.equal(seen.aborts, 0);
});

test("a tool that cancels its own request does not abort the run", async () => {
  // The same kind of error as a real abort, but the caller's signal never fires.
  async function execute() {
    AbortSignal.abort().throwIfAborted();
  }

  const seen = await observeRun({ execute });

  assert.ok(seen.partTypes.includes("tool-error"), "the stream holds no tool-error part");
  assert.equal(seen.partTypes.at(-1), "finish");
  assert.equal(seen.aborts, 0);
});
