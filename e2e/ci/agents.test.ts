import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { folderId } from "../../server/engine/sandbox/usage";
import { getPredictionDetail } from "../../server/grade/submissions/detail";
import { getTrajectory } from "../../server/grade/submissions/read";
import { getAgentRun } from "../../server/lab/agents/read";
import { readJobLog } from "../../server/platform/jobs/read";
import { getCall, listCalls } from "../../server/platform/models/ledger";
import { eventually, Installation, LOCAL } from "../integration/installation";
import { FIX_COMMAND, inTurn, smallAgentCommand } from "../support/agents";
import { askEngine, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { startModel } from "../support/model";
import { nodeBugRepository, temporaryFile } from "../support/repositories";

const KEY = "real-key-of-the-operator";
const missing = missingEngine("node");
const bug = nodeBugRepository("worked");
const model = await startModel();
const PRICES = { BUGSMITH_LLM_INPUT_PRICE: "100", BUGSMITH_LLM_OUTPUT_PRICE: "0" };
const app = new Installation({ ...WITH_ENGINE, ...model.env, ...PRICES, BUGSMITH_LLM_API_KEY: KEY, GITHUB_TOKEN: KEY });
const { context } = app.open();
const run = (...args: string[]) => app.run("agent", "run", "small", "--release", "v1", ...args);

beforeAll(async () => {
  if (missing) return;
  await app.with(WITH_ENGINE).verifyAndApprove(bug, "--whole-patch");
  await app.run("release", "v1");
  const skill = temporaryFile("SKILL.md", "Read the parser first.\r\n");
  await app.run("agent", "define", "small", "--command", smallAgentCommand(), "--flag", "depth=2", "--skill", skill);
});
beforeEach((test) => {
  skipIfMissing(test, missing);
  model.requests.length = 0;
});
afterAll(model.close);

test("an agent has no network, hidden test, fix or key, and its changes are graded", async () => {
  const reach = `node -e 'fetch("${model.url}").then(() => console.log("reached"), (error) => console.log(error.cause.code))'`;
  const looks = [`${reach}; ls /sys/class/net`, `git log --all --oneline | wc -l; git cat-file -t ${bug.fix}`];
  looks.push(`grep -r -c -F -e 'called with no arguments' -e '|| "{}"' src test`);
  model.script = inTurn(...looks, `${FIX_COMMAND} && git -c user.name=a -c user.email=a@a commit -qam fix`, "done");
  const { status, json } = await run();
  expect({ status, ...json }).toMatchObject({ status: 0, state: "graded", resolved: 1, system: "small + stand-in" });

  const { body, headers } = model.requests.at(-1);
  const [system, statement, ...seen] = body.messages.flatMap(({ role, content }) =>
    role === "assistant" ? [] : content,
  );
  expect([system, statement]).toEqual(['{"depth":2}Read the parser first.\n', bug.issue.trim()]);
  expect(seen.slice(0, 3)).toEqual([
    "ECONNREFUSED\nlo\nstatus 0",
    expect.stringMatching(/^1\nfatal: /),
    "src/tools.js:0\ntest/tools.test.js:0\nstatus 1",
  ]);
  expect([body.model, headers.authorization]).toEqual(["stand-in", `Bearer ${KEY}`]);

  const [{ job_id, prediction_id }] = json.attempts;
  expect(readJobLog(context, job_id, 0).text).toContain("keys: [REDACTED] undefined undefined");
  const calls = listCalls(context, { job: job_id });
  expect(calls).toMatchObject(Array(5).fill({ model: "stand-in-0613", outcome: "ok" }));
  expect(getCall(context, calls[0].id)).toMatchObject({ reply: "done", messages: { length: 10 } });
  expect(getPredictionDetail(context, prediction_id)).toMatchObject({
    usage: { model_calls: 5, input_tokens: 5000, cost_usd: expect.closeTo(0.5) },
    attempt: { ending: "finished" },
  });
  expect(getTrajectory(context, prediction_id).steps.at(-1)).toMatchObject({ role: "assistant", text: "done" });
});

test.for([
  { limit: ["--steps", "2"], state: "step_limit" },
  { limit: ["--dollars", "0.15"], state: "spending_limit" },
])("it is stopped at $limit, and what it had changed is graded", async ({ limit, state }) => {
  model.script = inTurn(FIX_COMMAND, "true");
  expect((await run(...limit)).json.attempts).toMatchObject([{ state, outcome: "resolved" }]);
  expect(model.requests).toHaveLength(2);
});

test("it is stopped at its limit of time", async () => {
  model.script = inTurn("sleep 100");
  expect((await run("--minutes", "0.15")).json.attempts).toMatchObject([{ state: "time_limit", outcome: "no_patch" }]);
});

test("a crash is a result, with no patch, and resuming doesn't try it again", async () => {
  model.script = inTurn(FIX_COMMAND, "crash");
  const { json } = await run("--name", "fragile");
  const crash = { state: "crashed", detail: "It exited with status 3. It lost its place.", outcome: "no_patch" };
  expect(json).toMatchObject({ crashed: 1, resolved: 0, attempts: [crash] });
  expect((await app.run("agent", "resume", String(json.id))).json.attempts).toMatchObject([crash]);
  expect(model.requests).toHaveLength(2);
});

test("a run whose model refuses, or that is stopped, has no score until it is resumed", async () => {
  model.script = () => ({ status: 401, body: { error: "Wrong key" } });
  const { status, json } = await run("--name", "unlucky");
  expect({ status, ...json }).toMatchObject({ status: 1, state: "paused", submission_id: null, crashed: 0 });
  expect(json.reason).toContain("401: Wrong key");

  model.script = () => "hang";
  const ours = `--filter=name=${folderId({ dataDir: app.data })}`;
  const containers = () => askEngine("ps", "--all", ours, "--format={{.Command}}").output;
  const resumed = app.start("agent", "resume", String(json.id));
  await eventually(() => expect(model.requests).toHaveLength(2));
  expect(getAgentRun(context, json.id).attempts).toMatchObject([{ state: "running", detail: "Step 1 of at most 100" }]);
  expect(containers()).toContain("2400");
  await app.run("agent", "stop", String(json.id));
  expect((await resumed.ended).json).toMatchObject({ state: "stopped" });
  expect(containers()).not.toContain("2400");

  model.script = inTurn(FIX_COMMAND, "done");
  expect((await app.run("agent", "resume", String(json.id))).json).toMatchObject({ resolved: 1, system: "unlucky" });
});

/** Defines a command that runs inside, with `ask` for one call of the model, and runs it. */
async function runInside(name: string, script: string, ...args: string[]) {
  const call = `fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body: JSON.stringify({ messages: [{ role: "user", content: fs.readFileSync(0, "utf8") }] }), headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY } }).then((reply) => reply.text())`;
  await app.run("agent", "define", name, "--inside", "--command", `ask() { node -e '${call}'; }\n${script}`);
  return (await app.run("agent", "run", name, "--release", "v1", ...args)).json;
}

test("an agent inside reaches neither the network, the machine, the hidden tests nor a key", async () => {
  model.script = () => ({ content: "Seen." });
  const looks = [
    `node -e 'fetch("${model.url}").then(() => console.log("reached"), (error) => console.log(error.cause.code))'; ls /sys/class/net`,
    `ls ${app.data} ${bug.path} 2>&1 | grep -c 'No such file'; touch /opt/bugsmith/bridge/x 2>&1 | grep -c Read-only`,
    `git log --all --oneline | wc -l; grep -rlF -e 'called with no arguments' -e '|| "{}"' /testbed /tmp /env 2>/dev/null | wc -l`,
    "cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline $AGENT_DESK/*.* | tr '\\0' '\\n'",
  ];
  const { attempts } = await runInside(
    "prying",
    `${looks.map((look) => `{ ${look}; } | ask`).join("\n")}\n${FIX_COMMAND}`,
  );
  expect(attempts).toMatchObject([{ state: "finished", outcome: "resolved" }]);
  const [network, machine, hidden, variables] = model.requests.map(({ body }) => body.messages[0].content);
  expect([network, machine, hidden]).toEqual(["ECONNREFUSED\nlo\n", "2\n1\n", "1\n0\n"]);
  expect(variables).toContain("OPENAI_API_KEY=sk-");
  expect(variables).not.toContain(KEY);
});

test("an agent inside can't pass its limits, by asking at once or by outliving its client", async () => {
  model.script = () => ({ content: "Seen." });
  const greedy = await runInside(
    "greedy",
    "for call in 1 2 3 4 5 6; do echo | ask & done; wait; sleep 100",
    "--steps=2",
  );
  expect(greedy.attempts).toMatchObject([{ state: "step_limit" }]);
  expect(model.requests).toHaveLength(2);

  // It would fix the bug as soon as the engine's client had gone.
  const late = `trap '' HUP TERM PIPE; while grep -qs 'bugsmith-bridg[e]' /proc/[0-9]*/cmdline; do sleep 0.1; done; sleep 5; ${FIX_COMMAND}`;
  expect((await runInside("late", late, "--minutes=0.05")).attempts).toMatchObject([
    { state: "time_limit", outcome: "no_patch" },
  ]);
});

test("an agent's own package is installed once, outside the environment", async () => {
  const command = `"$AGENT_BIN/semver" 1.2.3 && [ ! -e /testbed/node_modules/semver ] && ${FIX_COMMAND}`;
  await app.run("agent", "define", "packaged", "--package", "npm:semver@7.0.0", "--command", command);
  const runOnce = async () => (await app.run("agent", "run", "packaged", "--release", "v1")).json.attempts;
  expect(await runOnce()).toMatchObject([{ state: "finished", outcome: "resolved" }]);
  const [again] = await runOnce();
  expect(again.outcome).toBe("resolved");
  expect(readJobLog(context, again.job_id, 0).text).not.toContain("Installing");
});

test("an agent runs with each model that is named, at a cost that was forecast, and so does an experiment's arm", async () => {
  await app.run("model", "connect", "compatible", "dearer", "--url", model.url, "--prices", "200,0");
  model.script = (request) =>
    (request.body.model === "dearer" ? inTurn(FIX_COMMAND, "done") : inTurn("true", "done"))(request);
  await app.run("agent", "define", "paired", "--command", smallAgentCommand());
  const asked = ["agent", "run", "paired", "--release", "v1"];
  await app.run(...asked);
  const both = [...asked, "--model", "stand-in", "--model", "dearer"];
  expect((await app.run(...both, "--dry-run")).json.cost.expected).toEqual({ tokens: 4400, usd: expect.closeTo(0.6) });
  expect((await app.run(...both)).json).toMatchObject([
    { system: "paired + stand-in", resolved: 0, spent: { usd: expect.closeTo(0.2) } },
    { system: "paired + dearer", resolved: 1, spent: { usd: expect.closeTo(0.4) } },
  ]);

  const [{ split }] = (await app.exported("v1")).rows;
  const { json } = await app.run("experiment", "--agent=paired", "--release=v1", `--split=${split}`, "--model=dearer");
  expect(json.arms).toMatchObject([{ rate: 0 }, { rate: 1, faults: [], doubts: [] }]);
});

test("an agent that isn't installed, or has no container, could not run", async () => {
  await app.run("agent", "define", "absent", "--command", "no-such-agent");
  const reasonOf = async (on: Installation, agent: string) =>
    (await on.run("agent", "run", agent, "--release", "v1")).json.reason;
  expect(await reasonOf(app, "absent")).toMatch(/did not start.*no-such-agent/);
  expect(await reasonOf(app.with({ ...LOCAL, ...model.env }), "small")).toContain("only in a container");
  expect(model.requests).toEqual([]);
});
