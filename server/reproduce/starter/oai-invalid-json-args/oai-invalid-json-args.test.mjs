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
async function runAgent(turns, toolOptions = {}) {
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
  const result = await runner.run(new Agent({ name: "Guide", model, tools: [forecast] }), "Weather?");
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
