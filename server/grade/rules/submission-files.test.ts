import { expect, it } from "vitest";
import { stepsOf } from "../../platform/rules/trajectory";
import { redactConfiguration } from "./agent-run";
import { readSubmissionFiles } from "./submission-files";

const file = (name, content) => ({
  name,
  bytes: Buffer.from(typeof content === "string" ? content : JSON.stringify(content)),
});
const runOf = (row) => readSubmissionFiles([file("p.jsonl", { instance_id: "a", ...row })], []).predictions[0].run;
const KEY = `sk-${"a1B2c3".repeat(5)}`;
const HELLO = [{ role: "user", content: "Hello" }];

it("reads figures from a row, and says which it can't", () => {
  expect(
    runOf({ model_patch: "", model_name_or_path: "m", cost: "0.25", prompt_tokens: 0, output_tokens: "1,200" }),
  ).toMatchObject({
    usage: { cost_usd: 0.25, input_tokens: 0, output_tokens: null, duration_seconds: null },
    system: { model: "m", agent: null },
    trajectory: null,
    notes: ["Left out output_tokens, which is not a plain number of 0 or more."],
  });
});

it("counts each reply of OpenHands once, and keeps neither its keys nor its instance", () => {
  const reply = (id) => ({ model_response: { id, usage: { prompt_tokens: 100, completion_tokens: 7 } } });
  const run = runOf({
    test_result: {},
    instance: { patch: "the answer" },
    metadata: { agent_class: "CodeActAgent", llm_config: { model: "m", api_key: "hunter2" } },
    metrics: { accumulated_cost: 1.5 },
    history: [
      { source: "agent", timestamp: "2026-01-01T10:00:00", message: "Running env", tool_call_metadata: reply("1") },
      { source: "agent", observation: "run", content: `A=${KEY}`, tool_call_metadata: reply("1") },
      { source: "agent", timestamp: "2026-01-01T10:01:30", message: "Done", tool_call_metadata: reply("2") },
    ],
  });
  expect(run.usage).toEqual({
    cost_usd: 1.5,
    input_tokens: 200,
    output_tokens: 14,
    model_calls: 2,
    duration_seconds: 90,
  });
  expect(run.system).toMatchObject({ agent: "OpenHands CodeActAgent", model: "m" });
  expect(run.trajectory() + run.system.configuration).not.toMatch(/hunter2|sk-|the answer/);
  expect(stepsOf(JSON.parse(run.trajectory()))).toEqual([
    { role: "agent", text: "Running env" },
    { role: "tool", text: "A=[REDACTED]" },
    { role: "agent", text: "Done" },
  ]);
});

it("shows parts and tool calls as text", () => {
  const calls = [{ function: { name: "bash", arguments: '{"command":"ls"}' } }];
  expect(stepsOf([{ role: "assistant", content: [{ type: "text", text: "Look." }], tool_calls: calls }])).toEqual([
    { role: "assistant", text: "Look.\n\nbash(command: ls)" },
  ]);
});

it("redacts a configuration's secrets, and nothing else", () => {
  expect(
    redactConfiguration('api_key: hunter2\nmax_tokens: 100\n"password": "open sesame"\nTOKEN=x\nkey: null\n'),
  ).toBe('api_key: [REDACTED]\nmax_tokens: 100\n"password": [REDACTED]\nTOKEN=[REDACTED]\nkey: null\n');
});

it("finds the predictions and trajectories in an agent's output folder", () => {
  const read = readSubmissionFiles(
    [
      file("out/report.json", { resolved: [] }),
      file("out/preds.json", { a: { model_patch: "" } }),
      file("out/a/a.traj.json", HELLO),
      file("out/other.traj", { instance_id: "b", history: HELLO }),
    ],
    [],
  );
  expect(read.predictions).toMatchObject([{ instanceId: "a", file: "out/preds.json" }]);
  expect(read.trajectories.map(({ names }) => names[0])).toEqual(["a", "b"]);
  expect(read.passedOver).toEqual(["out/report.json"]);
});

it.each([
  [[file("a.json", {}), file("b.json", {})], [], "Can't tell which of a.json, b.json holds the predictions"],
  [[file("generated_patch.diff", "")], [], "names no instance"],
  [[file("a.traj.json", { instance_id: "a", messages: HELLO })], [], "a.traj.json is a trajectory"],
  [[file("p.json", { a: { model_patch: "" } })], [file("t.json", [1])], "There is no trajectory in t.json"],
  [[file("p.json", { a: { model_patch: "" } })], [file("a.traj.json", "[{")], "a.traj.json, line 1: not valid JSON"],
])("refuses files that can't be told or read (%#)", (files, beside, message) => {
  expect(() => readSubmissionFiles(files, beside)).toThrow(message);
});

it("reads a folder of patches that are named after their instances", () => {
  const files = [file("out/a__b-1.patch", "+1\n"), file("out/a__b.js-2.DIFF", "+2\n")];
  expect(readSubmissionFiles(files, []).predictions).toMatchObject([
    { instanceId: "a__b-1", patch: "+1\n" },
    { instanceId: "a__b.js-2", patch: "+2\n" },
  ]);
});
