import { spawnSync } from "node:child_process";
import { tmpdir } from "node:os";
import { expect, it } from "vitest";
import { faultOf } from "../../server/engine/patch/parse";
import { agentRunOf } from "../../server/grade/rules/agent-run";
import { parsePredictions } from "../../server/grade/rules/predictions";
import { stepsOf } from "../../server/platform/rules/trajectory";
import { corpusFiles } from "./corpus";

// Counted with Python's json module and `git apply --numstat`. Fences and CRLF were taken off, and a last hunk that
// was short of only blank lines was given them back.
const COUNTS = {
  "array.json": { usable: 300, empty: 0, unusable: 0 },
  "crlf-and-empty.json": { usable: 26, empty: 4, unusable: 0 },
  "fenced.jsonl": { usable: 296, empty: 0, unusable: 0 },
  "keyed-patch-only.json": { usable: 0, empty: 0, unusable: 1 },
  "mini-swe-agent-preds.json": { usable: 1, empty: 0, unusable: 0 },
  "openhands-output.jsonl": { usable: 1, empty: 0, unusable: 0 },
  "prose.json": { usable: 0, empty: 0, unusable: 3 },
  "with-nulls.jsonl": { usable: 69, empty: 22, unusable: 0 },
};

const gitReads = (input: string) => spawnSync("git", ["apply", "--numstat"], { input, cwd: tmpdir() }).status === 0;

it.each(corpusFiles("predictions"))("reads $name, and tells usable patches as git does", ({ name, text }) => {
  const patches = parsePredictions(text).map(({ patch }) => patch);
  const filled = patches.filter(Boolean);
  const usable = filled.filter((patch) => faultOf(patch) === null);
  const counts = {
    usable: usable.length,
    empty: patches.length - filled.length,
    unusable: filled.length - usable.length,
  };
  expect(counts).toEqual(COUNTS[name]);
  expect(usable).toEqual(filled.filter(gitReads));
  expect(filled.filter((patch) => /^```|^\+\+\+ .*\r$/m.test(patch) || !patch.endsWith("\n"))).toEqual([]);
});

// Added up with Python.
const RUNS = {
  "bare-list.traj.json": { steps: 22, usage: { cost_usd: null, input_tokens: null }, system: { agent: null } },
  "django__django-16255.traj.json": {
    steps: 36,
    usage: { cost_usd: expect.closeTo(0.0893484, 7), input_tokens: 61068, output_tokens: 2317, model_calls: 17 },
    system: { agent: "mini-swe-agent 1.15.0", model: "google/gemini-3-pro-preview" },
  },
};

const summary = ({ trajectory, ...run }) => ({ ...run, steps: stepsOf(JSON.parse(trajectory())).length });

it.each(corpusFiles("trajectories"))("reads the steps and costs of $name", ({ name, text }) => {
  const trajectory = JSON.parse(text);
  expect(summary(agentRunOf(trajectory, trajectory))).toMatchObject(RUNS[name]);
});

it("reads the run that comes with OpenHands' output", () => {
  const { text } = corpusFiles("predictions").find(({ name }) => name === "openhands-output.jsonl");
  expect(summary(parsePredictions(text)[0].run)).toMatchObject({
    steps: 40,
    usage: {
      cost_usd: 0.5808695,
      input_tokens: 542078,
      output_tokens: 14908,
      model_calls: 20,
      duration_seconds: expect.closeTo(1550.4, 1),
    },
    system: { agent: "OpenHands CodeActAgent", model: "openai/gpt-5-ca" },
  });
});
