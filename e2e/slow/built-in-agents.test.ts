import { test } from "vitest";
import { expectToRepairOneOfTwo, twoBugsIfAgentsRun } from "../support/built-in-agents";

const bugs = twoBugsIfAgentsRun();

test.for([
  { agent: "claude-code", provider: "anthropic", flag: "effort=low", sent: { output_config: { effort: "low" } } },
  {
    agent: "claude-code",
    provider: "compatible",
    flag: "tools=Bash",
    sent: { tools: [{ function: { name: "Bash" } }] },
  },
  { agent: "codex", provider: "anthropic", flag: "model_reasoning_effort=low", sent: {} },
  { agent: "openhands", provider: "compatible", flag: "llm.temperature=0.5", sent: { temperature: 0.5 } },
])("the real $agent, with a model of $provider, repairs one bug and fails another", async (trial) => {
  await expectToRepairOneOfTwo(bugs(), trial);
});
