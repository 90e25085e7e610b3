import { expect, test } from "vitest";
import { stepsOf } from "../../platform/rules";
import { agentRunOf } from "./agent-run";
import { readSubmissionFiles } from "./submission-files";

const PATCH = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a\n+b\n";
const file = (name: string, content: unknown) => ({
  name: `job/${name}`,
  bytes: Buffer.from(typeof content === "string" ? content : JSON.stringify(content)),
});

const TRAJECTORY = {
  schema_version: "ATIF-v1.6",
  steps: [
    { source: "user", message: "A bug" },
    {
      source: "agent",
      message: "Looking.",
      tool_calls: [{ tool_call_id: "1", function_name: "bash", arguments: { command: "ls" } }],
      observation: { results: [{ source_call_id: "1", content: "a.py" }] },
    },
  ],
};

function job({ error = undefined, hasPatch = true, more = [] } = {}) {
  const trial = {
    task_name: "lab/acme__agent-7",
    trial_name: "acme__agent-7__x",
    agent_info: { name: "terminus-2", version: "2.0.0", model_info: { name: "a-model" } },
    agent_result: { n_input_tokens: 900, n_output_tokens: 50, cost_usd: 0.25 },
    agent_execution: { started_at: "2026-01-01T00:00:00Z", finished_at: "2026-01-01T00:01:30Z" },
    exception_info: error && { exception_type: error },
  };
  const files = [
    file("result.json", { n_total_trials: 1 }),
    file("x/result.json", trial),
    file("x/agent/trajectory.json", TRAJECTORY),
  ];
  return readSubmissionFiles(
    [
      ...files,
      file("config.json", {}),
      file("x/config.json", {}),
      ...more,
      ...(hasPatch ? [file("x/verifier/model.patch", PATCH)] : []),
    ],
    [],
  );
}

test("a Harbor job gives each trial's patch, cost, system and trajectory", () => {
  const [{ run, ...prediction }] = job().predictions;
  expect(prediction).toMatchObject({ instanceId: "acme__agent-7", patch: PATCH });
  expect(run.usage).toMatchObject({ cost_usd: 0.25, input_tokens: 900, output_tokens: 50, duration_seconds: 90 });
  expect(run.system).toMatchObject({ agent: "terminus-2 2.0.0", model: "a-model" });
  expect(stepsOf(JSON.parse(run.trajectory()))).toEqual([
    { role: "user", text: "A bug" },
    { role: "agent", text: "Looking.\n\nbash(command: ls)" },
    { role: "tool", text: "a.py" },
  ]);
});

test("a trial that the agent spoilt counts, and one that could not run is refused", () => {
  expect(job({ error: "AgentTimeoutError" }).predictions).toMatchObject([{ patch: PATCH }]);
  expect(job({ error: "NonZeroAgentExitCodeError", hasPatch: false }).predictions).toMatchObject([{ patch: "" }]);
  expect(() => job({ error: "ApiUsageLimitError" })).toThrow("could not run acme__agent-7__x (ApiUsageLimitError)");
  expect(() => job({ more: [file("y/config.json", {})] })).toThrow("could not run y (it has no result)");
  expect(() => job({ hasPatch: false })).toThrow("Export the tasks again");
});

test("current OpenHands output names its agent and its model", () => {
  const row = { metadata: { llm: { model: "a-model", api_key: "secret" }, max_iterations: 500 } };
  const { system } = agentRunOf(row, []);
  expect(system).toMatchObject({ agent: "OpenHands", model: "a-model", configuration: expect.stringContaining("500") });
  expect(system.configuration).not.toContain("secret");
});
