import { beforeAll, beforeEach, expect, onTestFinished } from "vitest";
import { getTrajectory } from "../../server/grade/submissions/read";
import { readJobLog } from "../../server/platform/jobs/read";
import { Installation } from "../integration/installation";
import { FIX_COMMAND } from "./agents";
import { missingEngine, skipIfMissing, WITH_ENGINE } from "./engine";
import { type ModelRequest, type Reply, startModel } from "./model";
import { nodeBugRepository, pythonBugRepository, temporaryFile } from "./repositories";

const SKILL = "Look for {{braces}} in the schema.";
const SUBMIT = "git diff >/tmp/patch.txt && echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT && cat /tmp/patch.txt";

/** How each agent's model runs a command, and how it ends. With no tool for that, it just speaks. */
const TOOLS: Record<string, { run(command: string): [string, object]; end?: [string, object] }> = {
  "mini-swe-agent": { run: (command) => ["bash", { command }], end: ["bash", { command: SUBMIT }] },
  openhands: {
    run: (command) => ["terminal", { command, security_risk: "LOW" }],
    end: ["finish", { message: "Done." }],
  },
  "claude-code": { run: (command) => ["Bash", { command }] },
  codex: { run: (cmd) => ["exec_command", { cmd }] },
};

export const missingForAgents = (): string | null => missingEngine("node") ?? missingEngine("python");

const { BUGSMITH_PYTHON_IMAGE: python } = WITH_ENGINE;
const ENV = { ...WITH_ENGINE, BUGSMITH_PYTHON_IMAGE: [process.env.TEST_OTHER_PYTHON, python].filter(Boolean).join() };

/** A release of a Node bug, which the scripted model repairs, and a Python bug, which it doesn't. */
export async function twoBugs() {
  const [node, python] = [nodeBugRepository("repaired"), pythonBugRepository("unrepaired")];
  const app = new Installation(ENV);
  await app.verifyAndApprove(node, "--whole-patch");
  await app.verifyAndApprove(python, "--whole-patch", "--failure", python.failure);
  await app.run("release", "v1");
  return { app, title: node.issue.split("\n")[0]?.slice(2) ?? "" };
}

interface Trial {
  agent: string;
  provider: string;
  flag: string;
  /** What that flag puts in a request. */
  sent: object;
}

/** Runs the real agent, with a skill and a flag, against a scripted model. */
export async function expectToRepairOneOfTwo(
  { app, title }: Awaited<ReturnType<typeof twoBugs>>,
  { agent, provider, flag, sent }: Trial,
) {
  const tools = TOOLS[agent] as (typeof TOOLS)[string];
  const model = await startModel(({ steps }: ModelRequest): Reply => {
    const isRepaired = steps.some(({ text }) => text.includes(title));
    const commands = [
      "echo network: $(ls /sys/class/net).",
      isRepaired ? FIX_COMMAND : "echo '# Looked.' >>src/harness/__init__.py",
    ];
    const step = steps.filter(({ role }) => role === "tool").length;
    const command = commands[step];
    const [name, input] = command ? tools.run(command) : (tools.end ?? []);
    const call = { id: `call_${step}`, type: "function", function: { name, arguments: JSON.stringify(input) } };
    return name ? { content: "Next.", tool_calls: [call] } : { content: "Done." };
  });
  onTestFinished(model.close);
  const name = `${agent}-${provider}`;
  await app.run("model", "connect", provider, "stand-in", "--name", name, "--url", model.url, "--prices", "1,10");
  await app.run(
    "agent",
    "define",
    name,
    "--command",
    agent,
    "--flag",
    flag,
    "--skill",
    temporaryFile("SKILL.md", SKILL),
  );
  const { json: run, stderr } = await app.run(
    "agent",
    "run",
    name,
    "--model",
    name,
    "--release",
    "v1",
    "--name",
    name,
    "--minutes=10",
  );

  const { context } = app.open();
  const log =
    run.attempts
      ?.map(({ job_id }: { job_id: number }) => readJobLog(context, job_id, 0).text.slice(-3000))
      .join("\n") ?? stderr;
  expect(run.attempts, log).toMatchObject([
    { instance_id: expect.stringContaining("_repaired"), state: "finished", outcome: "resolved" },
    { state: "finished", outcome: "tests_failed" },
  ]);
  expect(model.requests).toMatchObject(Array(6).fill({ body: { model: "stand-in", ...sent } }));
  expect(JSON.stringify(model.requests[0]?.steps)).toContain(SKILL);
  expect((await app.run("leaderboard", "v1")).json).toContainEqual(
    expect.objectContaining({
      name,
      resolved: 1,
      total: 2,
      tokens: expect.objectContaining({ mean: 3300 }),
      cost_usd: expect.objectContaining({ mean: expect.closeTo(0.006, 6) }),
    }),
  );
  for (const { prediction_id } of run.attempts) {
    const { steps } = getTrajectory(context, prediction_id);
    expect(steps).toContainEqual(
      expect.objectContaining({ role: "tool", text: expect.stringContaining("network: lo.") }),
    );
    expect(steps).toContainEqual(
      expect.objectContaining({ role: "assistant", text: expect.stringContaining("$(ls /sys/class/net)") }),
    );
  }
}

/** Makes the bugs once for a file, whose tests skip where no agent can run. */
export function twoBugsIfAgentsRun() {
  const missing = missingForAgents();
  let bugs: Awaited<ReturnType<typeof twoBugs>>;
  beforeAll(async () => {
    if (!missing) bugs = await twoBugs();
  });
  beforeEach((test) => skipIfMissing(test, missing));
  return () => bugs;
}
