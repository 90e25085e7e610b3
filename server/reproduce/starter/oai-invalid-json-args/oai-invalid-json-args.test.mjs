import assert from "node:assert/strict";
import test from "node:test";
import { Agent, Runner, setTracingDisabled, tool, Usage } from "@openai/agents-core";
import { z } from "zod";

setTracingDisabled(true);

const VALID = JSON.stringify({ city: "Lisbon" });
const CUT_OFF = VALID.slice(0, -5);

const ANSWER = {
  type: "message",
  role: "assistant",
  status: "completed",
  content: [{ type: "output_text", text: "It is sunny." }],
};

function forecastCall(callId, json) {
  return { type: "function_call", callId, name: "forecast", arguments: json, status: "completed" };
}

/** Runs an agent whose model gives the listed outputs, one list per turn. */
async function runAgent(turns, toolOptions = {}, agentOptions = {}) {
  const inputs = [];
  const executions = [];
  const model = {
    async getResponse({ input }) {
      const output = turns[inputs.length];
      inputs.push(input);
      return { output, usage: new Usage() };
    },
  };
  const forecast = tool({
    name: "forecast",
    description: "Gives the forecast for a city.",
    parameters: z.object({ city: z.string() }),
    async execute(args) {
      executions.push(args);
      return "sunny";
    },
    ...toolOptions,
  });
  const runner = new Runner({ modelProvider: { getModel: () => model } });
  const result = await runner.run(new Agent({ name: "Guide", model, tools: [forecast], ...agentOptions }), "Weather?");
  return { result, inputs, executions };
}

/** The text that the model was given as the result of a call. */
function resultText(input, callId) {
  const results = input.filter((item) => item.type === "function_call_result" && item.callId === callId);
  assert.equal(results.length, 1, `the model got ${results.length} results for ${callId}`);
  const { output } = results[0];
  // A result may be a string, one part or a list of parts.
  const parts = [output].flat();
  return parts.map((part) => (typeof part === "string" ? part : part.text)).join("");
}

test("the model is told about malformed arguments and can call the tool again", async () => {
  const { result, inputs, executions } = await runAgent([
    [forecastCall("broken", CUT_OFF)],
    [forecastCall("retry", VALID)],
    [ANSWER],
  ]);

  // The wording is free, as long as there is something for the model to read.
  assert.match(resultText(inputs[1], "broken"), /\S/);
  assert.deepEqual(executions, [{ city: "Lisbon" }]);
  assert.equal(result.finalOutput, "It is sunny.");
});

test("a malformed call does not take down a valid call in the same turn", async () => {
  const { result, inputs, executions } = await runAgent([
    [forecastCall("broken", CUT_OFF), forecastCall("valid", VALID)],
    [ANSWER],
  ]);

  assert.match(resultText(inputs[1], "broken"), /\S/);
  assert.equal(resultText(inputs[1], "valid"), "sunny");
  assert.deepEqual(executions, [{ city: "Lisbon" }]);
  assert.equal(result.finalOutput, "It is sunny.");
});

test("valid arguments reach the tool and its output reaches the model", async () => {
  const { inputs, executions } = await runAgent([[forecastCall("valid", VALID)], [ANSWER]]);

  assert.deepEqual(executions, [{ city: "Lisbon" }]);
  assert.equal(resultText(inputs[1], "valid"), "sunny");
});

test("an approval rule still decides on the parsed arguments", async () => {
  const { result, executions } = await runAgent([[forecastCall("valid", VALID)], [ANSWER]], {
    needsApproval: async (_context, args) => args.city === "Lisbon",
  });

  assert.equal(result.interruptions.length, 1);
  assert.deepEqual(executions, []);
});

test("a tool that opts out of error handling still fails the run when it throws", async () => {
  const run = runAgent([[forecastCall("valid", VALID)], [ANSWER]], {
    errorFunction: null,
    async execute() {
      // The type that JSON.parse throws, but here the tool is at fault and not the model.
      throw new SyntaxError("the weather feed is corrupt");
    },
  });

  await assert.rejects(run, /the weather feed is corrupt/);
});

/** Runs one malformed call, and checks that the model hears of it and the run goes on. */
async function assertRecovers(json, ...options) {
  const { result, inputs, executions } = await runAgent([[forecastCall("broken", json)], [ANSWER]], ...options);

  assert.deepEqual(executions, []);
  assert.equal(inputs.length, 2, "the model was not asked again");
  assert.match(resultText(inputs[1], "broken"), /\S/);
  assert.equal(result.finalOutput, "It is sunny.");
}

test("complete objects with bad syntax are reported to the model", async () => {
  for (const json of ['{city: "Oslo"}', '{"city":"Oslo",}', '{"city":"a"}{"city":"b"}']) await assertRecovers(json);
});

test("arguments that do not open with a brace are reported to the model", async () => {
  for (const json of ["city=Oslo", '["Oslo"', ""]) await assertRecovers(json);
});

const OTHER_CUT = '{"city":"Os';

test("a tool with JSON Schema parameters is not run on malformed input", async () => {
  const properties = { city: { type: "string" } };

  await assertRecovers(OTHER_CUT, {
    parameters: { type: "object", properties, required: ["city"], additionalProperties: false },
  });
});

test("a tool whose fields all have defaults is not run on malformed input", async () => {
  await assertRecovers(OTHER_CUT, { parameters: z.object({ city: z.string().default("Rome") }) });
});

test("a malformed call does not pause the run for approval", async () => {
  await assertRecovers(OTHER_CUT, { needsApproval: true });
});

test("an approval rule that reads the arguments does not end the run", async () => {
  await assertRecovers(OTHER_CUT, { needsApproval: async (_context, args) => args.city.startsWith("x") });
});

test("an agent that stops at another tool goes on", async () => {
  await assertRecovers(OTHER_CUT, {}, { toolUseBehavior: { stopAtToolNames: ["submit"] } });
});

test("a custom toolUseBehavior is only shown well-formed results", async () => {
  const shown = [];
  function toolUseBehavior(_context, results) {
    shown.push(...results);
    return { isFinalOutput: false, isInterrupted: undefined };
  }

  await assertRecovers(OTHER_CUT, {}, { toolUseBehavior });

  // A fix may hide the failed call here. If it is shown, it looks like the result of a tool that threw.
  for (const result of shown) {
    assert.equal(result.type, "function_output");
    assert.equal(result.tool.name, "forecast");
    assert.ok(result.output);
  }
});

test("a tool that opts out of error handling also survives malformed arguments", async () => {
  await assertRecovers(OTHER_CUT, { errorFunction: null });
});

test("each malformed call of a turn gets its own result, wherever it stands", async () => {
  const calls = [forecastCall("valid", VALID), forecastCall("first", CUT_OFF), forecastCall("second", OTHER_CUT)];

  const { inputs, executions } = await runAgent([calls, [forecastCall("third", CUT_OFF)], [ANSWER]]);

  assert.equal(resultText(inputs[1], "valid"), "sunny");
  for (const callId of ["first", "second", "third"]) assert.match(resultText(inputs[2], callId), /\S/);
  assert.deepEqual(executions, [{ city: "Lisbon" }]);
});

test("an approval rule that throws still fails the run", async () => {
  const needsApproval = () => Promise.reject(new SyntaxError("the policy file is corrupt"));

  await assert.rejects(
    runAgent([[forecastCall("valid", VALID)], [ANSWER]], { needsApproval }),
    /policy file is corrupt/,
  );
});
