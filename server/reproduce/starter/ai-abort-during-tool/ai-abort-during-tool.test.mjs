import assert from "node:assert/strict";
import test from "node:test";
import { setTimeout as pause } from "node:timers/promises";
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

function searchStep(toolCallId = "call-1", before = []) {
  const call = { type: "tool-call", toolCallId, toolName: "search", input: "{}" };
  return streamOf([...before, call, finish("tool-calls")]);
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
async function observeRun({ steps = [searchStep, answerStep], execute = async () => "3 hits", signal, lag, options }) {
  const seen = { partTypes: [], aborts: 0, errors: [] };
  const result = streamText({
    model: modelPlaying(steps),
    prompt: "Find the report.",
    tools: { search: tool({ inputSchema: z.object({}), execute }) },
    stopWhen: stepCountIs(5),
    abortSignal: signal ?? new AbortController().signal,
    onAbort: (event) => {
      seen.aborts += 1;
      seen.savedSteps = event?.steps && [...event.steps];
    },
    onError: ({ error }) => {
      seen.errors.push(error);
    },
    ...options,
  });
  for await (const part of result.fullStream) {
    seen.partTypes.push(part.type);
    if (lag) await pause(lag);
  }
  return seen;
}

function assertAborted(seen, calls = 1) {
  assert.equal(seen.aborts, calls, `onAbort was called ${seen.aborts} times`);
  assert.equal(seen.partTypes.at(-1), "abort");
  assert.equal(seen.partTypes.filter((type) => type === "abort").length, 1);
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

const TWO_CALLS = [() => searchStep("a"), () => searchStep("b"), answerStep];

/** Stop is pressed a moment into this call of the tool. */
function abortingIn(id, reason) {
  const stop = new AbortController();
  async function execute(_input, { toolCallId }) {
    if (toolCallId === id) await pause(20).then(() => stop.abort(reason));
    return "3 hits";
  }
  return { steps: TWO_CALLS, execute, signal: stop.signal };
}

test("an abort in a tool of the last allowed step is reported as an abort", async () => {
  assertAborted(await observeRun({ ...abortingIn("b"), options: { stopWhen: stepCountIs(2) } }));
});

test("an abort in a tool of a later step hands over the earlier steps", async () => {
  const seen = await observeRun(abortingIn("b"));

  assertAborted(seen);
  assert.equal(seen.savedSteps?.[0]?.toolResults[0].toolCallId, "a");
});

test("an abort in a tool with a timeout as the reason is reported as an abort", async () => {
  assertAborted(await observeRun(abortingIn("a", new DOMException("too slow", "TimeoutError"))));
});

test("an abort in a tool ends the stream without an onAbort callback too", async () => {
  assertAborted(await observeRun({ ...abortingIn("a"), options: { onAbort: undefined } }), 0);
});

test("an abort in a tool is reported while the reader is behind by some parts", async () => {
  async function readBehindBy(count) {
    const deltas = Array.from({ length: count }, () => ({ type: "text-delta", id: "t", delta: "word " }));
    const text = count ? [{ type: "text-start", id: "t" }, ...deltas, { type: "text-end", id: "t" }] : [];
    assertAborted(await observeRun({ ...abortingIn("a"), steps: [() => searchStep("a", text), answerStep], lag: 60 }));
  }

  await Promise.all([0, 1, 2, 3, 4, 5, 6, 7, 8].map(readBehindBy));
});

test("a run without a signal finishes", async () => {
  const seen = await observeRun({ steps: TWO_CALLS, options: { abortSignal: undefined } });

  assert.equal(seen.partTypes.at(-1), "finish");
  assert.deepEqual(seen.errors, []);
  assert.equal(seen.aborts, 0);
});

test("a request that the provider itself gives up on goes to onError", async () => {
  for (const name of ["TimeoutError", "AbortError"]) {
    const error = new DOMException("gave up", name);
    function failingStep() {
      throw error;
    }

    const seen = await observeRun({ steps: [searchStep, failingStep] });

    assert.equal(seen.aborts, 0);
    assert.deepEqual(seen.errors, [error]);
    assert.equal(seen.partTypes.at(-1), "error");
  }
});

test("a broken model stream rejects the reader", async () => {
  const gaveUp = ["AbortError", "TimeoutError"].map((name) => new DOMException("gave up", name));
  for (const error of [new Error("connection reset"), ...gaveUp]) {
    const brokenStep = () => new ReadableStream({ pull: (controller) => controller.error(error) });
    const onAbort = test.mock.fn();
    // The timer turns a stream that hangs into a plain failure.
    const ended = new AbortController();
    const reading = observeRun({ steps: [brokenStep], options: { onAbort } });
    const outcome = Promise.race([reading, pause(10_000, null, { signal: ended.signal })]).finally(() => ended.abort());

    await assert.rejects(outcome, (thrown) => thrown === error);
    assert.equal(onAbort.mock.callCount(), 0);
  }
});

test("a signal that fires after the run has finished reports no abort", async () => {
  const stop = new AbortController();
  const seen = await observeRun({ signal: stop.signal });

  stop.abort();
  await pause(20);

  assert.equal(seen.aborts, 0);
});
