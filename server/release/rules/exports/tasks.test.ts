import { expect, it } from "vitest";
import { parse } from "yaml";
import { agentSafeHarborTask, harborTask } from "./harbor";
import { swebenchTask } from "./swebench";

const ANSWERS = { patch: "ANSWER", test_patch: "ANSWER", eval_script: "ANSWER", FAIL_TO_PASS: ["ANSWER"] };
const row = {
  ...ANSWERS,
  instance_id: "acme__agent-1",
  base_commit: "1e5",
  problem_statement: "# Title",
  hints_text: "",
  PASS_TO_PASS: [],
  source_licence: 'x"\nsplit: train\u0085',
  split: "test",
  dockerfile: `FROM \${BASE_IMAGE} AS bugsmith-source\n`,
};

it("keeps a task's text as text in YAML", () => {
  const { text } = swebenchTask(row, "bench").find(({ path }) => path === "tasks/acme__agent-1/task.yaml");
  expect(text).toMatch(/^[ -~\n]+$/);
  expect(parse(text, { version: "1.1" })).toMatchObject({ base_commit: "1e5", source_licence: row.source_licence });
});

it("leaves every answer out of an agent-safe Harbor task", () => {
  expect(JSON.stringify(harborTask(row))).toContain("ANSWER");
  expect(JSON.stringify(agentSafeHarborTask(row))).not.toContain("ANSWER");
});
