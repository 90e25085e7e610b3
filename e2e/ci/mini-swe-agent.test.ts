import { expect, onTestFinished, test } from "vitest";
import { getTrajectory } from "../../server/grade/submissions/read";
import { cancelJob } from "../../server/platform/jobs/control";
import { listActiveJobs } from "../../server/platform/jobs/read";
import { queueStarterSet } from "../../server/reproduce/candidates/add";
import { getInstance } from "../../server/review/instances/read";
import { Installation } from "../integration/installation";
import { stepOf } from "../support/agents";
import { missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { startModel } from "../support/model";
import { PEER_ENV, peerPython } from "../support/peers";
import { temporaryFile } from "../support/repositories";

const SUBMIT = "git diff >/tmp/patch.txt && echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT && cat /tmp/patch.txt";
const SKILL = "Look for {{braces}} in the schema.";

test("the real mini-swe-agent repairs one starter bug and fails another, and the leaderboard shows both", async (test) => {
  skipIfMissing(test, missingEngine("node"));
  const installing = peerPython("mini-swe-agent", ["mini-swe-agent==2.4.6"]);
  const curator = new Installation(WITH_ENGINE);
  const { context } = curator.open();
  queueStarterSet(context);
  for (const { id } of listActiveJobs(context)) cancelJob(context, id);
  const { json: verified } = await curator.run("reproduce", "oai-invalid-json-args", "oai-tool-end-on-throw");
  const [repaired, failed] = verified.map(({ instance_id }) => getInstance(context, instance_id));
  for (const { instance_id } of verified) await curator.run("review", instance_id, "approve");
  await curator.run("release", "v1");

  const fix = `echo ${Buffer.from(context.blobs.read(repaired.content.gold_patch_blob)).toString("base64")} | base64 -d | git apply`;
  const model = await startModel((request) => {
    const commands = [
      "ls /sys/class/net",
      request.asked.includes(repaired.content.title) ? fix : "echo // >>dist/index.mjs",
      SUBMIT,
    ];
    const call = { name: "bash", arguments: JSON.stringify({ command: commands[stepOf(request)] }) };
    return { content: "Next.", tool_calls: [{ id: `call_${stepOf(request)}`, type: "function", function: call }] };
  });
  onTestFinished(model.close);
  const { PYTHONDONTWRITEBYTECODE } = PEER_ENV;
  const app = curator.with({
    ...WITH_ENGINE,
    ...model.env,
    PYTHONDONTWRITEBYTECODE,
    BUGSMITH_AGENT_PYTHON: await installing,
  });
  const flag = "model.model_kwargs.temperature=0.5";
  await app.run("agent", "define", "skilled", "--flag", flag, "--skill", temporaryFile("SKILL.md", SKILL));
  const { json: run, stderr } = await app.run("agent", "run", "skilled", "--release", "v1", "--name", "mini");

  const attemptOn = ({ content }) => run.attempts.find(({ instance_id }) => instance_id === content.instance_id);
  expect([repaired, failed].map(attemptOn), stderr).toMatchObject([
    { state: "finished", outcome: "resolved" },
    { state: "finished", outcome: "tests_failed" },
  ]);
  expect(model.requests).toMatchObject(Array(6).fill({ body: { model: "stand-in", temperature: 0.5 } }));
  expect(model.requests[0].body.messages[0].content).toContain(SKILL);
  expect((await app.run("leaderboard", "v1")).json[0]).toMatchObject({
    name: "mini",
    resolved: 1,
    total: 2,
    tokens: { mean: 3300 },
  });
  for (const { prediction_id } of run.attempts) {
    const { steps } = getTrajectory(context, prediction_id);
    expect(steps[3]).toMatchObject({ role: "tool", text: expect.stringMatching(/<output>\s*lo\s*<\/output>/) });
    expect(steps.at(-1).role).toBe("exit");
  }

  await app.run("agent", "define", "mistyped", "--flag", "agent.step_limt=3");
  const { json: mistyped } = await app.run("agent", "run", "mistyped", "--release", "v1");
  expect(mistyped).toMatchObject({
    state: "could_not_run",
    reason: expect.stringContaining("no setting agent.step_limt"),
  });
});
