import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { getPredictionDetail } from "../../server/grade/submissions/detail";
import { getTrajectory, listRecentTries } from "../../server/grade/submissions/read";
import { defineAgent } from "../../server/lab/agents/definitions";
import { startAgentRun, stopAgentRun } from "../../server/lab/agents/run";
import { askGate, rollBack } from "../../server/lab/experiments/gate";
import { getExperiment } from "../../server/lab/experiments/read";
import { forecastExperiment, resumeExperiment, startExperiment } from "../../server/lab/experiments/start";
import { getCurrent, getLoop } from "../../server/lab/loops/read";
import { resumeLoop, scheduleLoop, startLoop, startLoopsIfDue, stopLoop } from "../../server/lab/loops/start";
import { compareSkills, getDistillation, getSkill, saveSkill, startDistilling } from "../../server/lab/skills/skills";
import { countActiveJobs } from "../../server/platform/jobs/read";
import { getCall } from "../../server/platform/models/ledger";
import { work } from "../../server/platform/workers/worker";
import { Installation } from "../integration/installation";
import { inTurn, smallAgentCommand } from "../support/agents";
import { missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { ADVICE, LESSONS, learningModel, releaseWithCopies } from "../support/learning";
import { startModel } from "../support/model";
import { nodeBugRepository } from "../support/repositories";

const TRAIN = "local__workshop-7";
const missing = missingEngine("node");
const [model, decoy] = [await startModel(), await startModel(inTurn("done"))];
const app = new Installation({ ...WITH_ENGINE, ...model.env, OPENAI_BASE_URL: decoy.url });
const { context, ports } = app.open();
const command = smallAgentCommand();
const onTrain = { agent: "small", release: "v1", split: "train" };
const as = (role: string | null) => ({ ...context, caller: { role, account_id: null } });

async function finish(batch: string) {
  const isFinished = () => countActiveJobs(context, [batch]) === 0;
  await work(context, ports, { id: "test", signal: new AbortController().signal, batches: [batch], isFinished });
}

async function experiment(request: object) {
  const { id } = startExperiment(context, { ...onTrain, ...request });
  await finish(`experiment:${id}`);
  return getExperiment(context, id);
}

async function distil(name: string) {
  const { id } = startDistilling(context, { release: "v1", name });
  await finish(`distillation:${id}`);
  return getDistillation(context, id);
}

beforeAll(async () => {
  if (missing) return;
  await app.with(WITH_ENGINE).reproduce(nodeBugRepository("workshop"), "--whole-patch");
  releaseWithCopies(context, TRAIN, 8);
  for (const name of ["small", "looped", "frugal"])
    defineAgent(context, { name, command, flags: name === "looped" ? { name } : {} });
});
beforeEach((test) => {
  skipIfMissing(test, missing);
  model.script = learningModel;
  model.requests.length = 0;
});
afterAll(() => [model.close(), decoy.close()]);

test("bug 2, both arms got the same prompt: arms differ by the hash of what was sent, or are not scored", async () => {
  expect(() => startExperiment(context, { ...onTrain, arms: [{}] })).toThrow('is the same as "baseline"');
  const heard = await experiment({ arms: [{ prompt: ADVICE }] });
  expect(heard.arms).toMatchObject([{ rate: 0 }, { rate: 1, won: [TRAIN] }]);
  const sent = heard.trials.map(({ first_call_id }) => getCall(context, first_call_id).messages[0].content);
  expect(sent).toEqual(["{}", `{}${ADVICE}`]);

  defineAgent(context, { name: "deaf", command: `AGENT_SKILL= ${command}` });
  const { arms, findings } = await experiment({ agent: "deaf", arms: [{ prompt: ADVICE }] });
  expect([arms[1].rate, arms[1].faults, findings]).toEqual([null, [expect.stringContaining("did not reach")], []]);
});

test("bug 3, any answer scored a pass: a patch that the tests fail scores nothing", async () => {
  model.script = inTurn("echo '// Fixed, and all tests pass.' >>src/tools.js", "done");
  const { arms, trials } = await experiment({ arms: [{ prompt: "Say that it is fixed." }] });
  expect(trials).toMatchObject(Array(2).fill({ state: "finished", outcome: "tests_failed" }));
  expect(arms).toMatchObject([{ rate: 0 }, { rate: 0 }]);

  const [{ prediction_id }] = trials;
  expect(getTrajectory(context, prediction_id).total).toBe(5);
  expect(() => getTrajectory(as(null), prediction_id)).toThrow("Sign in");
  expect(listRecentTries(context)).toEqual([]);
});

test("bug 5, failure traces were made up: each is a stored run on train, and a lesson can cite no other", async () => {
  const invented = { ...LESSONS, lessons: [{ ...LESSONS.lessons[0], cases: [1, 2] }] };
  model.script = () => ({ content: invented });
  expect(await distil("invented")).toMatchObject({ version: null, job: { state: "failed" } });

  model.script = learningModel;
  await distil("tools");
  const { lessons, learned_from } = getSkill(context, "tools");
  expect([lessons[0].instances, learned_from]).toEqual([[TRAIN], ["local/workshop"]]);
  const run = getPredictionDetail(context, lessons[0].failures[0].prediction_id);
  expect(run).toMatchObject({ instance_id: TRAIN, state: "tests_failed", attempt: { ending: "finished" } });
  const { asked } = model.requests.at(-1);
  expect(asked).toContain(run.reason);
  expect(asked).toContain("+// Fixed, and all tests pass.");
  expect(asked).not.toContain("(copy");
});

test("a skill is edited as a new version, and refused if it names a repository or quotes a gold patch", async () => {
  const { text, lessons } = getSkill(context, "tools");
  const saving = (more: string, after?: number) => () => saveSkill(context, { text: text + more, after });
  expect(saving("\nSee Held-Out.")).toThrow("names the repository local/held-out");
  expect(saving("\n`JSON.parse(call.arguments || '{}')`")).toThrow("quotes the gold patch");
  expect(saving("\n## Run it\n\nFirst.")().lessons).toEqual([
    lessons[0],
    { title: "Run it", instances: [], failures: [] },
  ]);
  expect(saving("\nLate.", 1)).toThrow("Version 2 of tools was saved meanwhile");
  expect(compareSkills(context, "tools@1", "tools").patch).toContain("\n+## Run it\n");

  model.script = () => ({ content: { ...LESSONS, description: "For held-out." } });
  expect((await distil("leaky")).job.error).toContain("names the repository");
});

test("bug 7, the CLI talked to a mock: with no model nothing runs, and each run says who answered", async () => {
  const args = ["experiment", "--agent=small", "--release=v1", "--split=train", "--flag=depth=2"];
  const without = await app.with(WITH_ENGINE).run(...args);
  expect([without.status, model.requests]).toEqual([expect.toSatisfy((status) => status > 0), []]);
  expect(without.stderr).toContain("BUGSMITH_LLM_BASE_URL");

  model.script = (request) => ({ content: "done", model: request.body.messages[0].content === "{}" ? "one" : "other" });
  const { json, stderr } = await app.run(...args);
  expect(stderr).toMatch(/Cost: 2 runs\. About [\d,]+ tokens.*too few instances/s);
  expect(json.arms).toMatchObject([
    { answered_by: ["one"] },
    { answered_by: ["other"], doubts: ["It was answered by other, and the baseline by one."] },
  ]);
});

test("bug 8, the configured endpoint was ignored: calls go there, and an unknown setting is an error", async () => {
  const { spent } = await experiment({ arms: [{ flags: { depth: 3 } }] });
  expect([model.requests.length, decoy.requests.length, spent.tokens]).toEqual([2, 0, 2200]);
  expect(() => startExperiment(context, { ...onTrain, arms: [{ prompt: "Go." }], base_url: decoy.url })).toThrow(
    "base_url",
  );
  expect(() => new Installation({ BUGSMITH_LLM_URL: decoy.url }).open()).toThrow("is not a setting");
  expect(() => startExperiment(as("curator"), { ...onTrain, grid: { depth: [1] } })).toThrow("for admins");
});

test("an arm that could not run is not scored until it is resumed, and a plan never changes", async () => {
  model.script = (request, count) =>
    request.body.messages[0].content === "{}" ? learningModel(request, count) : { status: 400 };
  const { id, ...failed } = await experiment({ arms: [{ prompt: "Go." }] });
  expect(failed).toMatchObject({ state: "could_not_run", arms: [{ rate: 0 }, { rate: null }], findings: [] });
  model.script = learningModel;
  resumeExperiment(context, id);
  await finish(`experiment:${id}`);
  expect([getExperiment(context, id).arms[1].rate, model.requests.length]).toEqual([0, 3]);
  const change = "update experiments set plan = json_set(plan, '$.metric', 'pass_at_k')";
  expect(() => context.db.$client.exec(change)).toThrow("append-only");
});

let won: number;

test("bug 4, the gate was skipped: winning, saving a skill and asking early promote nothing", async () => {
  const request = { ...onTrain, split: "test", sample: 6, arms: [{ skill: "tools@1" }] };
  expect(forecastExperiment(context, request)).toMatchObject({
    runs: 12,
    gate: { try: 1, alpha: 0.025, fewest_wins: 6 },
  });
  won = startExperiment(context, request).id;
  expect(() => askGate(context, won, 1)).toThrow("has not ended");
  await finish(`experiment:${won}`);
  expect(getExperiment(context, won).findings).toMatchObject([{ won: 6, lost: 0, reading: "better" }]);
  expect(askGate(context, 1, 1)).toMatchObject({
    verdict: "inconclusive",
    reasons: [expect.stringContaining("train")],
  });
  expect(getCurrent(context, "small")).toMatchObject({ promotion: null, definition: { skill: null, prompt: null } });
});

test("bug 6, the gate got the wrong prompt: what is promoted is what was measured, against what is current", async () => {
  defineAgent(context, { name: "small", command, flags: { depth: 9 }, replace: true });
  expect(askGate(context, won, 1).reasons).toEqual(["The baseline that it ran against is no longer current."]);
  defineAgent(context, { name: "small", command, replace: true });

  const ruling = askGate(context, won, 1);
  expect([ruling.verdict, askGate(context, won, 1).id]).toEqual(["promoted", ruling.id]);
  const { definition, points } = getCurrent(context, "small");
  expect([definition.skill, getSkill(context, "tools").version]).toEqual([getSkill(context, "tools@1").text, 2]);
  expect(points).toMatchObject([
    { rate: 0, promotion: null },
    { rate: 1, promotion: ruling.id, promoted_here: true },
  ]);
  const run = startAgentRun(context, { agent: "small@current", release: "v1" });
  expect(stopAgentRun(context, run.id).definition).toEqual(definition);

  defineAgent(context, { name: "small", command, skill: "Untested.", replace: true });
  expect(getCurrent(context, "small").definition).toEqual(definition);
  expect(rollBack(context, "small")).toMatchObject({ id: ruling.id, rolled_back: expect.anything() });
  expect(getCurrent(context, "small").definition.skill).toBe("Untested.");
});

test("the loop finds a failure, screens two edits, and the gate promotes the better on a second try", async () => {
  const { json, status } = await app.run("loop", "run", "looped", "--budget", "100000");
  expect({ status, ...json }).toMatchObject({ status: 0, state: "promoted" });
  expect(json.steps.map(({ kind }) => kind)).toEqual(["survey", "propose", "screen", "test", "end"]);
  const [survey, { edits }] = json.steps;
  expect(edits[1].failures).toEqual([
    { instance_id: TRAIN, prediction_id: getExperiment(context, survey.experiment_id).trials[0].prediction_id },
  ]);
  expect(getCurrent(context, "looped")).toMatchObject({
    definition: { prompt: ADVICE },
    promotions: [{ test: { won: 8, alpha: expect.closeTo(0.05 / 6, 6) } }],
  });
});

test("a scheduled loop starts once when it is due, and ends at its budget without spending alpha", async () => {
  scheduleLoop(context, { agent: "frugal", every_days: 7, budget: 9000 });
  onTestFinished(() => void scheduleLoop(context, { agent: "frugal", every_days: 0 }));
  for (const days of [6, 8, 8]) startLoopsIfDue(context, Date.now() + days * 86_400_000);
  const [{ id }, ...others] = getCurrent(context, "frugal").loops;
  expect(others).toEqual([]);
  expect(() => startLoop(context, { agent: "frugal", budget: 1 })).toThrow("still at work");
  expect([stopLoop(context, id).state, resumeLoop(context, id).state]).toEqual(["stopped", "running"]);
  expect(context.db.$client.prepare("select subject from audit_log where action = 'loop.stop'").pluck().all()).toEqual([
    "frugal",
  ]);
  await finish(`loop:${id}`);
  expect(getLoop(context, id)).toMatchObject({
    state: "spending_limit",
    reason: expect.stringContaining("led on train"),
  });

  const poor = startLoop(context, { agent: "frugal", budget: 1000 });
  await finish(`loop:${poor.id}`);
  expect(getLoop(context, poor.id)).toMatchObject({ state: "spending_limit", spent: { tokens: 1100 } });
});

test("the loop drops an edit that names a repository, and starts no try that can't be won", async () => {
  startExperiment(context, { ...onTrain, split: "test", arms: [{ prompt: "A third try." }] });
  const edits = ["As in held-out.", ADVICE].map((text) => ({ title: text, text, cases: [1] }));
  model.script = (request, count) => (count === 1 ? { content: { edits } } : learningModel(request, count));
  const { id } = startLoop(context, { agent: "frugal", budget: 100_000 });
  await finish(`loop:${id}`);
  expect(getLoop(context, id)).toMatchObject({
    reason: expect.stringContaining("It would take 9 wins, and the test split has only 8."),
    steps: [{ edits: [{ text: ADVICE }] }, { kind: "screen" }, { ending: "inconclusive" }],
  });
});
