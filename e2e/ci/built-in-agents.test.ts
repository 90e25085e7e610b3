import { expect, test } from "vitest";
import { expectToRepairOneOfTwo, twoBugsIfAgentsRun } from "../support/built-in-agents";

const bugs = twoBugsIfAgentsRun();

test.for([
  {
    agent: "mini-swe-agent",
    provider: "compatible",
    flag: "model.model_kwargs.temperature=0.5",
    sent: { temperature: 0.5 },
  },
  { agent: "codex", provider: "openai", flag: "model_reasoning_effort=low", sent: { reasoning: { effort: "low" } } },
])("the real $agent repairs one bug and fails another, and the leaderboard shows both", async (trial) => {
  await expectToRepairOneOfTwo(bugs(), trial);
});

test("a flag that the agent lacks is no score", async () => {
  await bugs().app.run("model", "connect", "compatible", "unasked", "--url", "http://127.0.0.1:1");
  await bugs().app.run("agent", "define", "mistyped", "--flag", "agent.step_limt=3", "--model", "unasked");
  const { json } = await bugs().app.run("agent", "run", "mistyped", "--release", "v1");
  expect(json).toMatchObject({ state: "could_not_run", reason: expect.stringContaining("no setting agent.step_limt") });
});
